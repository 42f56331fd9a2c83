/* A first-fit heap. Each block starts with a word that holds its size, and bit 0 if it is in use. */
#include "kit.h"

enum { IN_USE = 1, HEADER_SIZE = 2 };

static u16 *heap_start, *heap_end;

static u16 *block_after(u16 *block) { return block + (*block >> 1); }

void reset_heap(u16 *memory, u16 size)
{
    heap_start = memory;
    *heap_start = size;
    heap_end = block_after(heap_start);
}

void *allocate(u16 size)
{
    u16 needed = (size + HEADER_SIZE + 1) & ~1;
    for (u16 *block = heap_start; block < heap_end; block = block_after(block)) {
        if (*block & IN_USE)
            continue;
        while (block_after(block) < heap_end && !(*block_after(block) & IN_USE))
            *block += *block_after(block);
        if (*block < needed)
            continue;
        if (*block > needed)
            block[needed >> 1] = *block - needed;
        *block = needed | IN_USE;
        return block + 1;
    }
    return NULL;
}

void release(void *memory)
{
    if (memory)
        ((u16 *)memory)[-1] &= ~IN_USE;
}
