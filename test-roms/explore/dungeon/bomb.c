/* The bomb, which kills slimes and opens cracked walls. One is lit at a time. */
#include "dungeon.h"

enum { FUSE_FRAMES = 60, BLAST_FRAMES = 12, BLAST_REACH = 28 };

static Point bomb_place;
static u8 bomb_timer;

void remove_bomb(void) { bomb_timer = 0; }

void lay_bomb(void)
{
    if (bomb_timer)
        return;
    bomb_place = hero.place;
    bomb_timer = FUSE_FRAMES + BLAST_FRAMES;
}

static void break_wall(void)
{
    static const Point sides[] = {{-16, 0}, {16, 0}, {0, -16}, {0, 16}};
    /* No interrupt may come between a VDP command and its data. */
    SET_INTERRUPT_MASK(7);
    for (const Point *side = sides; side < sides + 4; side++) {
        Point place = {bomb_place.x + side->x, bomb_place.y + side->y};
        if (tile_at(place.x, place.y) != CRACKED_WALL)
            continue;
        set_tile(place, FLOOR);
#if BROKEN
        return;
#else
        break;
#endif
    }
    SET_INTERRUPT_MASK(5);
}

void run_bomb(void)
{
    if (!bomb_timer)
        return;
    if (--bomb_timer == BLAST_FRAMES) {
        blast_monsters(bomb_place, BLAST_REACH);
        break_wall();
    }
    show_at(bomb_place, bomb_timer > BLAST_FRAMES ? BOMB : BLAST);
}
