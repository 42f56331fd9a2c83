/* Animation, drawing order and the VDP's sprite table. */
#include "engine.h"

enum { HARDWARE_SPRITES = 80, ORIGIN = 128, WIDEST = 320, FLIP_X = 0x0800, FLIP_Y = 0x1000 };
/* The size of a piece, and how far from its actor one can reach. */
enum { LARGEST = 32, FARTHEST = 136 };

typedef struct {
    s16 y;
    u8 size, link;
    u16 tile;
    s16 x;
} HardwareSprite;

static HardwareSprite sprite_table[HARDWARE_SPRITES], *table_end, *table_limit;
static Actor *first_drawn;

OBSERVED static void warn_too_many_sprites(void) {}

OBSERVED void preload_sprites(void) { load_tiles(&current_scene->preloaded_tiles); }

OBSERVED void free_preloaded_sprites(void) { first_drawn = NULL; }

/* Lower depths are in front. Among equals, the one added first is. */
void add_drawn(Actor *actor)
{
    Actor **link = &first_drawn;
    while (*link && (*link)->depth <= actor->depth) link = &(*link)->next_drawn;
    actor->next_drawn = *link;
    *link = actor;
}

void remove_drawn(Actor *actor)
{
    Actor **link = &first_drawn;
    while (*link != actor) link = &(*link)->next_drawn;
    *link = actor->next_drawn;
}

void set_depth(Actor *actor, s16 depth)
{
    if (actor->depth == depth) return;
    actor->depth = depth;
    if (!actor->pieces) return;
    remove_drawn(actor);
    add_drawn(actor);
}

INLINE const Piece *pieces_of(const Sprite *sprite, u16 frame)
{
    return sprite->pieces + (u16)(frame * sprite->pieces_per_frame);
}

void set_frame(Actor *actor, s16 frame)
{
    const Sprite *sprite = actor->definition->sprite;
    if (!sprite) return;
    actor->pose = NULL;
    actor->frame = clamped(frame, 0, sprite->frame_count - 1);
    actor->pieces = pieces_of(sprite, actor->frame);
}

INLINE void strike_pose(Actor *actor, const Pose *pose)
{
    actor->pose = pose, actor->pieces = pose->pieces;
    actor->frame = pose->frame, actor->animation_wait = pose->period;
}

void set_animation(Actor *actor, u16 name)
{
    if (actor->pose && actor->pose->animation == name) return;
    const Sprite *sprite = actor->definition->sprite;
    for (u16 index = 0; sprite && index < sprite->animation_count; index++) {
        if (sprite->animations[index]->animation == name)
            strike_pose(actor, sprite->animations[index]);
    }
}

/* Draws a frame at a place on the screen, and gives the new end of the table. A piece off the
 * screen is left out: it would count against its lines, and at x = 0 mask them. */
INLINE HardwareSprite *draw_pieces(HardwareSprite *sprite, const Piece *piece, u16 first_tile,
                                   s16 x, s16 y, u16 flips)
{
    for (;; piece++) {
        s16 left = x + (flips & FLIP_X ? piece->flipped_left : piece->left);
        s16 top = y + (flips & FLIP_Y ? piece->flipped_top : piece->top);
        if ((u16)(left + LARGEST) < WIDEST + LARGEST &&
            (u16)(top + LARGEST) < SCREEN_HEIGHT + LARGEST) {
            if (RARELY(sprite == table_limit)) {
                warn_too_many_sprites();
                return sprite;
            }
            sprite->y = top + ORIGIN;
            sprite->size = piece->size;
            sprite->tile = (first_tile + piece->tile) ^ flips;
            sprite++->x = left + ORIGIN;
        }
        if (!RARELY(!piece->is_last)) return sprite;
    }
}

void draw_frame(const Sprite *sprite, u16 frame, s16 x, s16 y)
{
    table_end =
        draw_pieces(table_end, pieces_of(sprite, frame), current_scene->sprite_tiles[sprite->index],
                    x - camera_x, y - camera_y, 0);
}

/* Each way of facing has its own copy of the drawing, with no tests left in it. */
APART static void draw_actors(void)
{
    HardwareSprite *sprite = sprite_table;
    s16 left = camera_x, top = camera_y;
    u16 frames_passed = !paused;
    for (Actor *actor = first_drawn; actor; actor = actor->next_drawn) {
        if (RARELY(!actor->awake)) continue;
        s16 x = actor->world_x - left, y = actor->world_y - top;
        if (RARELY(!actor->visible || (u16)(x + FARTHEST) >= WIDEST + 2 * FARTHEST)) {
        } else if (RARELY(actor->world_scale_y < 0)) {
            u16 flips = actor->world_scale_x < 0 ? FLIP_X | FLIP_Y : FLIP_Y;
            sprite = draw_pieces(sprite, actor->pieces, actor->first_tile, x, y, flips);
        } else if (actor->world_scale_x < 0) {
            sprite = draw_pieces(sprite, actor->pieces, actor->first_tile, x, y, FLIP_X);
        } else {
            sprite = draw_pieces(sprite, actor->pieces, actor->first_tile, x, y, 0);
        }
        if (RARELY(!(actor->animation_wait -= frames_passed)) && actor->pose)
            strike_pose(actor, actor->pose->next);
    }
    table_end = sprite;
}

OBSERVED void sync_actors(void)
{
    order_actors();
    EACH_AWAKE(actor)
        if (actor->dynamic) update_transform(actor);
    table_limit = sprite_table + (u16)screen_width / 4;
    draw_actors();
#if USES_PROJECTILES
    draw_projectiles();
#endif
#if USES_PARTICLES
    draw_particles();
#endif
    if (table_end == sprite_table) table_end++->y = 0;
    picture_ready = 1;
}

/* Each entry links to the next for good, so only the last needs a change, and only while it is
 * sent. */
void present_sprites(void)
{
    u8 link = table_end[-1].link;
    table_end[-1].link = 0;
    dma(VRAM_WRITE(SPRITE_TABLE), sprite_table, (table_end - sprite_table) * 4);
    table_end[-1].link = link;
}

void set_up_sprites(void)
{
    for (u16 index = 0; index < HARDWARE_SPRITES; index++) sprite_table[index].link = index + 1;
}
