/* The pictures, and the code that turns them into tiles. A letter is a colour, in hex. */
#include "video.h"

enum { NIGHT = 1, BEHIND_SUN = 6, SUN_LIGHT = 9, SUN_RIM, STARLIGHT }; /* SKY_COLOURS */
enum { WHITE = 2, YELLOW = 5 }; /* ACTOR_COLOURS */

/* Blue, green, red. */
const u16 colours[64] = {
    0x200, 0x602, 0x824, 0x826, 0x84A, 0x66C, 0x48E, 0x4AE, 0x4CE, 0xAEE, 0x4EE, 0xEEE, 0, 0, 0, 0,
    0x000, 0x846, 0x624, 0xEEE, 0xEAA, 0xC82, 0xA60, 0x840, 0xEEA, 0x420, 0, 0, 0, 0, 0, 0,
    0x000, 0x200, 0xEEE, 0xCAA, 0x866, 0x0EE, 0x0AE, 0x06E, 0x22E, 0xEE6, 0xCA0, 0xA60, 0x2E4,
    0x008, 0xCAE, 0xA6C,
};

static const char saucer[] =
    ".............111111............."
    "...........1199999911..........."
    "..........192299999991.........."
    ".........1929cccccc9991........."
    ".........199c21cc21c991........."
    ".........199c11cc11c991........."
    ".....11111999cccccc99911111....."
    "...11222222222222222222222211..."
    ".112233333333333333333333332211."
    "12333333333333333333333333333321"
    "14445544488444455444488444554441"
    ".144554448844445544448844455441."
    "..1111444444444444444444441111.."
    "......11111111111111111111......"
    "..........166666666661.........."
    "............17777771............";

/* In the order of Kind. */
static const char prizes[][16 * 16 + 1] = {
    ".......11......."
    "......1251......"
    "......1251......"
    ".....125561....."
    "1111112556111111"
    "1222225555555661"
    ".15555555555661."
    "..155525555661.."
    "...1555555561..."
    "...1555555561..."
    "..155555555661.."
    "..155566155661.."
    ".15566611566661."
    ".156611..116661."
    ".1611......1161."
    ".11..........11.",

    "................"
    "....11111111...."
    "...1229999aa1..."
    "..12299999aaa1.."
    ".1229999999aaa1."
    "1222222222299991"
    "199a9999999abbb1"
    ".199a99999abbb1."
    "..19a99999abb1.."
    "...19a999abb1..."
    "....19a99ab1...."
    ".....19aab1....."
    "......1ab1......"
    ".......11......."
    "................"
    "................",

    ".......22......."
    "..2....33....2.."
    "..33.111111.33.."
    "...1188888811..."
    "...1888888881..."
    "..188888888881.."
    "..181188881181.."
    "2318221881228132"
    "2318211881128132"
    "..188888888881.."
    "..1d88888888d1.."
    "...1dd1111dd1..."
    "...11dddddd11..."
    "..33.111111.33.."
    "..2....33....2.."
    ".......22.......",

    ".......22......."
    ".......22......."
    "..5....55....5.."
    "...5...55...5..."
    "....2......2...."
    "................"
    ".......22......."
    "2255..2222..5522"
    "2255..2222..5522"
    ".......22......."
    "................"
    "....2......2...."
    "...5...55...5..."
    "..5....55....5.."
    ".......22......."
    ".......22.......",
};

static const char cloud[] =
    "................................"
    "................................"
    "............22222..............."
    "..........222222222............."
    ".........22222222222..2222......"
    "........2222222222222222222....."
    "....222.22222222222222222222...."
    "...2222222222222222222222222...."
    "..222222222222e222222222222222.."
    ".222222222222eee22222222e222222."
    ".e222222e22eeeeeee2222eeee2222e."
    ".eeeeeeeeeeeeeeeeeeeeeeeeeeeeee."
    "..eeeffeeeeeeffffeeeeeeeffeeee.."
    "....ffffffffffffffffffffffff...."
    "................................"
    "................................";

static const u8 font[][7] = {
    {0x0E, 0x11, 0x13, 0x15, 0x19, 0x11, 0x0E}, /* 0 */
    {0x04, 0x0C, 0x04, 0x04, 0x04, 0x04, 0x0E}, /* 1 */
    {0x0E, 0x11, 0x01, 0x06, 0x08, 0x10, 0x1F}, /* 2 */
    {0x1E, 0x01, 0x01, 0x0E, 0x01, 0x01, 0x1E}, /* 3 */
    {0x12, 0x12, 0x12, 0x1F, 0x02, 0x02, 0x02}, /* 4 */
    {0x1F, 0x10, 0x1E, 0x01, 0x01, 0x11, 0x0E}, /* 5 */
    {0x0E, 0x10, 0x10, 0x1E, 0x11, 0x11, 0x0E}, /* 6 */
    {0x1F, 0x01, 0x02, 0x02, 0x04, 0x04, 0x04}, /* 7 */
    {0x0E, 0x11, 0x11, 0x0E, 0x11, 0x11, 0x0E}, /* 8 */
    {0x0E, 0x11, 0x11, 0x0F, 0x01, 0x01, 0x0E}, /* 9 */
    {0x0E, 0x11, 0x11, 0x1F, 0x11, 0x11, 0x11}, /* A */
    {0x1E, 0x11, 0x11, 0x1E, 0x11, 0x11, 0x1E}, /* B */
    {0x0F, 0x10, 0x10, 0x10, 0x10, 0x10, 0x0F}, /* C */
    {0x1E, 0x11, 0x11, 0x11, 0x11, 0x11, 0x1E}, /* D */
    {0x1F, 0x10, 0x10, 0x1E, 0x10, 0x10, 0x1F}, /* E */
    {0x1F, 0x10, 0x10, 0x1E, 0x10, 0x10, 0x10}, /* F */
    {0x0F, 0x10, 0x10, 0x13, 0x11, 0x11, 0x0F}, /* G */
    {0x11, 0x11, 0x11, 0x1F, 0x11, 0x11, 0x11}, /* H */
    {0x0E, 0x04, 0x04, 0x04, 0x04, 0x04, 0x0E}, /* I */
    {0x01, 0x01, 0x01, 0x01, 0x11, 0x11, 0x0E}, /* J */
    {0x11, 0x12, 0x14, 0x1C, 0x12, 0x11, 0x11}, /* K */
    {0x10, 0x10, 0x10, 0x10, 0x10, 0x10, 0x1F}, /* L */
    {0x11, 0x1B, 0x15, 0x15, 0x11, 0x11, 0x11}, /* M */
    {0x11, 0x19, 0x15, 0x13, 0x11, 0x11, 0x11}, /* N */
    {0x0E, 0x11, 0x11, 0x11, 0x11, 0x11, 0x0E}, /* O */
    {0x1E, 0x11, 0x11, 0x1E, 0x10, 0x10, 0x10}, /* P */
    {0x0E, 0x11, 0x11, 0x11, 0x15, 0x12, 0x0D}, /* Q */
    {0x1E, 0x11, 0x11, 0x1E, 0x12, 0x11, 0x11}, /* R */
    {0x0F, 0x10, 0x10, 0x0E, 0x01, 0x01, 0x1E}, /* S */
    {0x1F, 0x04, 0x04, 0x04, 0x04, 0x04, 0x04}, /* T */
    {0x11, 0x11, 0x11, 0x11, 0x11, 0x11, 0x0E}, /* U */
    {0x11, 0x11, 0x11, 0x11, 0x0A, 0x0A, 0x04}, /* V */
    {0x11, 0x11, 0x11, 0x15, 0x15, 0x1B, 0x11}, /* W */
    {0x11, 0x11, 0x0A, 0x04, 0x0A, 0x11, 0x11}, /* X */
    {0x11, 0x11, 0x0A, 0x04, 0x04, 0x04, 0x04}, /* Y */
    {0x1F, 0x01, 0x02, 0x04, 0x08, 0x10, 0x1F}, /* Z */
};

/* Tiles go down each column in turn, as a sprite's do. */
static void load_picture(const char *picture, u16 width)
{
    for (u16 left = 0; left < width; left += 8) {
        const char *line = picture + left;
        for (u16 y = 0; y < 16; y++, line += width) {
            u32 pixels = 0;
            for (u16 x = 0; x < 8; x++) {
                char letter = line[x];
                pixels <<= 4;
                pixels |= letter == '.' ? 0 : letter <= '9' ? letter - '0' : letter - 'a' + 10;
            }
            VDP_DATA_LONG = pixels;
        }
    }
}

/* A tile's line in two colours, with a bit of `mask` for each pixel. */
static void load_line(u8 mask, u8 set, u8 clear)
{
    u32 pixels = 0;
    for (u16 x = 0; x < 8; x++, mask <<= 1) {
        pixels = pixels << 4 | (mask & 0x80 ? set : clear);
    }
    VDP_DATA_LONG = pixels;
}

static void load_pattern(const u8 masks[8], u8 set, u8 clear)
{
    for (u16 y = 0; y < 8; y++) {
        load_line(masks[y], set, clear);
    }
}

static void load_sun(void)
{
    /* The circle's half width on each line of its upper half. */
    static const u8 half_widths[32] = {
        6, 10, 12, 15, 16, 18, 19, 21, 22, 23, 24, 25, 25, 26, 27, 27,
        28, 29, 29, 29, 30, 30, 31, 31, 31, 31, 32, 32, 32, 32, 32, 32,
    };
    for (u16 tile = 0; tile < 4 * 8; tile++) {
        for (u16 y = (tile >> 2) * 8, end = y + 8; y < end; y++) {
            bool in_stripe = y >= 32 && (y & 7) < (y >> 4);
            s16 width = half_widths[y < 32 ? y : 63 - y] - 8 * (3 - (tile & 3));
            u8 mask = in_stripe || width <= 0 ? 0 : width >= 8 ? 0xFF : (1 << width) - 1;
            load_line(mask, y < 28 ? SUN_LIGHT : SUN_RIM, BEHIND_SUN);
        }
    }
}

/* In the order of the TILE constants. */
void load_art(void)
{
    static const u8 solid[8] = {0};
    static const u8 blend[8] = {0x00, 0x88, 0x22, 0xAA, 0x55, 0xBB, 0xEE, 0xFF};
    static const u8 slope[8] = {0x01, 0x03, 0x07, 0x0F, 0x1F, 0x3F, 0x7F, 0xFF};
    static const u8 wave[8] = {0x00, 0x00, 0x18, 0x3C, 0xE7, 0x00, 0x00, 0x00};
    static const u8 speck[8] = {0x00, 0x00, 0x10, 0x38, 0x10, 0x00, 0x00, 0x01};
    seek_vram(0);
    for (u8 colour = 0; colour < 16; colour++) {
        load_pattern(solid, colour, colour);
    }
    for (u8 colour = 0; colour < 16; colour++) {
        load_pattern(blend, (colour + 1) & 15, colour);
    }
    for (u16 glyph = 0; glyph < COUNT(font); glyph++) {
        for (u16 y = 0; y < 8; y++) {
            u8 line = y < 7 ? font[glyph][y] : 0;
            load_line(line << 2 | line << 1, y < 4 ? WHITE : YELLOW, 0);
        }
    }
    load_picture(saucer, 32);
    for (u16 prize = 0; prize < COUNT(prizes); prize++) {
        load_picture(prizes[prize], 16);
    }
    load_picture(cloud, 32);
    for (u8 colour = ROCK; colour <= SNOW_SHADE; colour++) {
        load_pattern(slope, colour, 0);
    }
    for (u8 colour = SEA; colour < FOAM; colour++) {
        load_pattern(wave, FOAM, colour);
    }
    load_pattern(speck, STARLIGHT, NIGHT);
    load_sun();
}
