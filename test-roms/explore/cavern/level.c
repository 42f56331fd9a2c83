/* Holds the level's blocks, and draws each column as it scrolls into view. */
#include "cavern.h"

enum { COLUMNS_IN_VIEW = 21, LAST_CAMERA_X = LEVEL_COLUMNS * 16 - 320, RUBBLE_COLUMN = 92 };

u8 blocks[LEVEL_ROWS][128];
s16 camera_x;
static u16 heap[30];

static void draw_column(u16 column)
{
    for (u16 row = 0; row < LEVEL_ROWS; row++)
        draw_block(column, row + HUD_HEIGHT / 16, blocks[row][column]);
}

static void draw_view(void)
{
    for (u16 column = 0; column < COLUMNS_IN_VIEW; column++)
        draw_column((camera_x >> 4) + column);
}

static enum Art read_symbol(char symbol, s16 x, s16 y)
{
    switch (symbol) {
    case '#': return ROCK;
    case '%': return RUBBLE;
    case '^': return SPIKES;
    case '*': return GEM;
    case 'K': return KEY;
    case 'D': return DOOR;
    case 'C': return CHEST;
    case 'O': return POUCH;
    case 'T': return PLUNGER;
    case 'H': return HERMIT;
    case '@': place_player(x, y); break;
    case 'e': add_enemy(BEETLE, x, y); break;
    case 'v': add_enemy(BAT, x, y); break;
    }
    return AIR;
}

void load_level(void)
{
    reset_heap(heap, sizeof heap);
    clear_stone();
    clear_enemies();
    for (u16 row = 0; row < LEVEL_ROWS; row++) {
        const char *symbols = level_plans[level][row];
        for (u16 column = 0; column < LEVEL_COLUMNS; column++)
            blocks[row][column] = read_symbol(symbols[column], column * 16 + 8, row * 16 + 8);
    }
    camera_x = 0;
    draw_view();
}

void set_block(u16 column, u16 row, enum Art block)
{
    blocks[row][column] = block;
    if ((u16)(column - (camera_x >> 4)) < COLUMNS_IN_VIEW)
        draw_block(column, row + HUD_HEIGHT / 16, block);
}

void blast_rubble(void)
{
    for (u16 row = 0; row < LEVEL_ROWS; row++) {
        if (blocks[row][RUBBLE_COLUMN] != RUBBLE)
            continue;
#if BROKEN
        blocks[row][RUBBLE_COLUMN] = AIR;
        draw_view();
#else
        set_block(RUBBLE_COLUMN, row, AIR);
#endif
    }
}

void move_camera(void)
{
    s16 old_column = camera_x >> 4;
    if (player.x - camera_x > 176 && camera_x < LAST_CAMERA_X)
        camera_x += 2;
    else if (player.x - camera_x < 144 && camera_x > 0)
        camera_x -= 2;
    s16 column = camera_x >> 4;
    if (column != old_column)
        draw_column(column > old_column ? column + COLUMNS_IN_VIEW - 1 : column);
}
