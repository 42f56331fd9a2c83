/* Sprites whose frames are loaded as they are shown. Each has some slots in VRAM, of one frame
 * each, and actors that show the same frame share a slot. */
#include "../engine.h"

typedef struct {
    u16 frame;     /* From 1, and 0 in an empty slot. */
    u16 last_used; /* The picture that it was last drawn in. */
} FrameSlot;

static FrameSlot frame_slots[MOST_STREAMED_FRAMES];
static u16 picture_number;

OBSERVED static void warn_no_frame_slot(const Sprite *sprite) { (void)sprite; }

void begin_streamed_frames(void) { picture_number++; }
void forget_streamed_frames(void) { memset(frame_slots, 0, sizeof frame_slots); }

/* Gives the frame's pieces and its first tile. `first_tile` comes as that of the frame that was
 * shown last. If there is no time or no room for the new one, that one stays. */
const Piece *stream_frame(const Sprite *sprite, u16 frame, u16 *first_tile)
{
    const SpriteStream *stream = current_scene->sprite_streams[sprite->index];
    FrameSlot *slots = frame_slots + stream->first_slot, *own = slots, *oldest = slots,
              *found = NULL;
    u16 base = current_scene->sprite_tiles[sprite->index], tile = base;
    for (FrameSlot *slot = slots; slot < slots + stream->slot_count;
         slot++, tile += stream->slot_tiles) {
        if (slot->frame == frame + 1) found = slot;
        if (tile == *first_tile) own = slot;
        if ((u16)(picture_number - slot->last_used) > (u16)(picture_number - oldest->last_used))
            oldest = slot;
    }
    if (!found) {
        /* Any other that the last picture used may be wanted by an actor that is yet to be drawn.
         */
        if ((u16)(picture_number - oldest->last_used) == 1 && own->last_used != picture_number)
            oldest = own;
        u16 start = stream->frame_starts[frame], tiles = stream->frame_starts[frame + 1] - start;
        if (oldest->frame && oldest->last_used == picture_number) {
            warn_no_frame_slot(sprite);
            found = own->frame ? own : oldest;
        } else if (!has_time_for(lesser(tiles, 64)) && own->frame) {
            found = own;
        } else {
            found = oldest, found->frame = frame + 1;
            u16 first = (base & 0x7FF) + (u16)(found - slots) * stream->slot_tiles;
            if (tiles)
                queue_transfer(first * 32, stream->patterns + ((u32)start << 5), tiles * 16, 2);
        }
    }
    found->last_used = picture_number;
    *first_tile = base + (u16)(found - slots) * stream->slot_tiles;
    return stream->frames[found->frame - 1];
}
