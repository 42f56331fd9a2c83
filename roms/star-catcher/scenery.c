/* The two planes: a sunset behind, and clouds, mountains, the sea and the text in front. */
#include "video.h"

enum { SHORE_ROW = 22, SNOW_ROW = 16, FOOTER_ROW = 25, SUN_COLUMN = 22, SUN_ROW = 13 };

static void put(u16 plane, u16 column, u16 row, u16 cell)
{
    seek_vram(CELL(plane, column, row));
    VDP_DATA = cell;
}

static void fill_row(u16 plane, u16 row, u16 cell)
{
    seek_vram(CELL(plane, 0, row));
    for (u16 column = 0; column < PLANE_COLUMNS; column++) {
        VDP_DATA = cell;
    }
}

static void print(u16 column, u16 row, const char *text)
{
    for (; *text; text++, column++) {
        u16 tile = *text == ' ' ? TILE_SOLID : TILE_FONT + 10 + *text - 'A';
        put(PLANE_A, column, row, ACTOR_COLOURS | tile);
    }
}

static void paint_sky(void)
{
    static const u8 specks[][2] = {{3, 3}, {9, 2}, {16, 0}, {18, 3}, {23, 2}, {30, 3}, {37, 2}};
    u16 row = 0;
    for (u16 colour = 1; colour <= 7; colour++) {
        u16 solid_rows = colour == 1 ? 4 : colour == 6 ? 8 : 1;
        while (solid_rows--) {
            fill_row(PLANE_B, row++, SKY_COLOURS | (TILE_SOLID + colour));
        }
        fill_row(PLANE_B, row++, SKY_COLOURS | (TILE_BLEND + colour));
    }
    for (row = FOOTER_ROW; row < SCREEN_ROWS; row++) {
        fill_row(PLANE_B, row, LAND_COLOURS | (TILE_SOLID + DEEP));
    }
    for (u16 speck = 0; speck < COUNT(specks); speck++) {
        put(PLANE_B, specks[speck][0], specks[speck][1], SKY_COLOURS | TILE_SPECK);
    }
    for (u16 tile = 0; tile < 4 * 8; tile++) {
        u16 cell = SKY_COLOURS | (TILE_SUN + tile);
        put(PLANE_B, SUN_COLUMN + (tile & 3), SUN_ROW + (tile >> 2), cell);
        put(PLANE_B, SUN_COLUMN + 7 - (tile & 3), SUN_ROW + (tile >> 2), cell | FLIP_X);
    }
}

static void paint_mountain(u16 peak, u16 height)
{
    for (u16 depth = 0; depth < height; depth++) {
        u16 row = SHORE_ROW - height + depth;
        u16 lit = row <= SNOW_ROW ? SNOW : ROCK;
        for (u16 out = 0; out <= depth; out++) {
            u16 tile = out == depth ? TILE_SLOPE + lit - ROCK : TILE_SOLID + lit;
            put(PLANE_A, peak - 1 - out, row, LAND_COLOURS | tile);
            put(PLANE_A, peak + out, row, LAND_COLOURS | FLIP_X | (tile + 1));
        }
    }
}

void paint_scenery(void)
{
    static const u8 clouds[][2] = {{5, 5}, {24, 5}, {45, 5}, {14, 9}, {36, 9}, {55, 9}};
    static const u8 heights[] = {7, 3, 5, 2, 8, 4, 3}; /* Half the plane's width in all. */
    paint_sky();
    for (u16 cloud = 0; cloud < COUNT(clouds); cloud++) {
        for (u16 tile = 0; tile < 8; tile++) {
            put(PLANE_A, clouds[cloud][0] + (tile >> 1), clouds[cloud][1] + (tile & 1),
                ACTOR_COLOURS | (TILE_CLOUD + tile));
        }
    }
    for (u16 mountain = 0, foot = 0; mountain < COUNT(heights); mountain++) {
        paint_mountain(foot + heights[mountain], heights[mountain]);
        foot += 2 * heights[mountain];
    }
    for (u16 band = 0; band < FOOTER_ROW - SHORE_ROW; band++) {
        fill_row(PLANE_A, SHORE_ROW + band, LAND_COLOURS | (TILE_SOLID + SEA + band));
        for (u16 column = band; column < PLANE_COLUMNS; column += 3 + (column & 2)) {
            put(PLANE_A, column, SHORE_ROW + band, LAND_COLOURS | (TILE_WAVES + band));
        }
    }
    print(2, SCORE_ROW, "STAR CATCHER");
    print(SCORE_COLUMN - 6, SCORE_ROW, "SCORE");
    print(2, FOOTER_ROW + 1, "ARROWS FLY");
    print(25, FOOTER_ROW + 1, "HOLD B TO LAG");
}
