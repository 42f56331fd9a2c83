/* Lines for a debugger's log. They go to a register that the VDP lacks, so a console ignores them.
 */
#include "../engine.h"

enum { LOG_REGISTER = 0x9E00, LONGEST_LINE = 200 };

void write_log(const char *wording, const s32 *values)
{
    char line[LONGEST_LINE + 1];
    u16 length = put_into_words(line, LONGEST_LINE, wording, values);
    for (u16 index = 0; index <= length; index++) VDP_CONTROL = LOG_REGISTER | (u8)line[index];
}
