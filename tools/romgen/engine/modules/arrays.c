/* Arrays. Those of scenes are emptied at each exit, and global ones never are. */
#include "../engine.h"

OBSERVED static void warn_outside_array(const Array *array, s32 index) { (void)array, (void)index; }

/* Outside the array, reading gives zero and writing is lost. */
void *array_item(const Array *array, s16 index)
{
    static s32 spare;
    if ((u16)index < array->length)
        return array->item_bytes == 2 ? (s16 *)array->items + index
                                      : (s16 *)array->items + index * 2;
    warn_outside_array(array, index);
    spare = 0;
    return &spare;
}

OBSERVED void free_arrays(void)
{
    for (const Array *const *array = scene_arrays; *array; array++)
        memset((*array)->items, 0, (u32)(*array)->length * (*array)->item_bytes);
}
