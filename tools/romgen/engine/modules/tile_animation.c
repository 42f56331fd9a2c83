/* Animated tiles. Their patterns change in VRAM, so it costs the same however often a map uses one.
 */
#include "../engine.h"

static struct {
    u16 frame, wait;
} tile_clocks[MOST_TILE_ANIMATIONS];

void start_tile_animations(void)
{
    for (u16 index = 0; index < current_scene->tile_animation_count; index++) {
        const TileAnimation *animation = &current_scene->tile_animations[index];
        tile_clocks[index].frame = 0, tile_clocks[index].wait = animation->periods[0];
        load_tiles(&animation->tiles);
    }
}

/* One that the blanking period has no time for waits a frame. */
OBSERVED void animate_tiles(void)
{
    const TileAnimation *animation = current_scene->tile_animations;
    __auto_type clock = tile_clocks;
    for (u16 left = current_scene->tile_animation_count; left; left--, animation++, clock++) {
        const Tiles *tiles = &animation->tiles;
        if (clock->wait > 1) clock->wait--;
        else if (has_time_for(tiles->count + DRAWN_COLUMNS)) {
            if (++clock->frame == animation->frame_count) clock->frame = 0;
            clock->wait = animation->periods[clock->frame];
            const u8 *patterns = tiles->patterns + ((u32)clock->frame * tiles->count << 5);
            queue_transfer(tiles->first * 32, patterns, tiles->count * 16, 2);
        }
    }
}
