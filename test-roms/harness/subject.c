/* Runs the one function of a ROM in rules/. */
#include "harness.h"

void subject(void);

int main(void)
{
    reset_video();
    subject();
    return 0;
}
