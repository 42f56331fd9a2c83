/* Save RAM on the odd bytes, as this ROM's header declares it. Start without a save file. */
#include "harness.h"

#define SAVE(index) BYTE_AT(0x200001 + 2 * (index))

int main(void)
{
    BYTE_AT(0xA130F1) = 1;
    expect("fresh save ram reads ff", SAVE(100), 0xFF);
    SAVE(0) = 0x12;
    SAVE(0x1FFF) = 0x34;
    expect("the first byte", SAVE(0), 0x12);
    expect("the last byte", SAVE(0x1FFF), 0x34);
    WORD_AT(0x200002) = 0x5678;
    expect("a word leaves its low byte", SAVE(1), 0x78);
    BYTE_AT(0x100) = 0;
    expect("rom takes no write", BYTE_AT(0x100), 'S');
    return report();
}
