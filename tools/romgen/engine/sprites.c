/* Animation, drawing order and the VDP's sprite table. */
#include "engine.h"

enum { HARDWARE_SPRITES = 80, ORIGIN = 128, LARGEST = 32, FLIP_X = 0x0800, FLIP_Y = 0x1000 };

typedef struct { s16 y; u16 size_and_link, tile; s16 x; } HardwareSprite;

static HardwareSprite sprite_table[HARDWARE_SPRITES], *next_sprite = sprite_table;
static u16 sprite_count, sprite_limit;
static Actor *first_drawn;

OBSERVED static void warn_too_many_sprites(void) {}

OBSERVED void preload_sprites(void) { load_tiles(&current_scene->preloaded_tiles); }

OBSERVED void free_preloaded_sprites(void)
{
    first_drawn = NULL;
    sprite_count = 0;
}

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

static void show_frame(Actor *actor, u16 frame)
{
    actor->frame = frame;
    actor->pieces = pieces_of(actor->definition->sprite, frame);
}

void set_frame(Actor *actor, s16 frame)
{
    const Sprite *sprite = actor->definition->sprite;
    if (!sprite) return;
    actor->playing = NULL, actor->animation_wait = 0;
    show_frame(actor, clamped(frame, 0, sprite->frame_count - 1));
}

void set_animation(Actor *actor, u16 name)
{
    const Sprite *sprite = actor->definition->sprite;
    if (!sprite || (actor->playing && actor->playing->name == name)) return;
    const Animation *animation = sprite->animations;
    for (u16 left = sprite->animation_count; left; left--, animation++) {
        if (animation->name != name) continue;
        actor->playing = animation, actor->animation_step = 0, actor->animation_wait = animation->period;
        show_frame(actor, animation->frames[0]);
    }
}

static void step_animation(Actor *actor)
{
    const Animation *animation = actor->playing;
    if (actor->animation_step + 1 < animation->length) actor->animation_step++;
    else if (animation->loops) actor->animation_step = 0;
    else return;
    actor->animation_wait = animation->period;
    show_frame(actor, animation->frames[actor->animation_step]);
}

/* A sprite off the screen is left out: it would count against its lines, and at x = 0 mask them. */
INLINE void draw_pieces(const Piece *piece, u16 count, u16 first_tile, s16 x, s16 y, u16 flips)
{
    do {
        s16 left = x + (flips & FLIP_X ? piece->flipped_left : piece->left);
        if ((u16)(left + LARGEST) >= (u16)(screen_width + LARGEST)) continue;
        s16 top = y + (flips & FLIP_Y ? piece->flipped_top : piece->top);
        if ((u16)(top + LARGEST) >= SCREEN_HEIGHT + LARGEST) continue;
        if (sprite_count == sprite_limit) {
            warn_too_many_sprites();
            return;
        }
        HardwareSprite *sprite = next_sprite++;
        sprite->y = top + ORIGIN;
        sprite->size_and_link = piece->size | ++sprite_count;
        sprite->tile = (first_tile + piece->tile) ^ flips;
        sprite->x = left + ORIGIN;
    } while (piece++, --count);
}

void draw_frame(const Sprite *sprite, u16 frame, s16 x, s16 y)
{
    draw_pieces(pieces_of(sprite, frame), sprite->pieces_per_frame,
                current_scene->sprite_tiles[sprite->index], x - camera_x, y - camera_y, 0);
}

OBSERVED void sync_actors(void)
{
    order_actors();
    EACH_AWAKE(actor) if (actor->dynamic) update_transform(actor);
    next_sprite = sprite_table, sprite_count = 0;
    sprite_limit = screen_width / 4;
    u16 animated = !paused;
    for (Actor *actor = first_drawn; actor; actor = actor->next_drawn) {
        if (!actor->awake) continue;
        if (actor->visible) {
            u16 flips = actor->world_scale_x < 0 ? FLIP_X : 0;
            if (actor->world_scale_y < 0) flips |= FLIP_Y;
            draw_pieces(actor->pieces, actor->definition->sprite->pieces_per_frame, actor->first_tile,
                        actor->world_x - camera_x, actor->world_y - camera_y, flips);
        }
        if (animated && actor->animation_wait && !--actor->animation_wait) step_animation(actor);
    }
#if USES_PROJECTILES
    draw_projectiles();
#endif
#if USES_PARTICLES
    draw_particles();
#endif
    if (sprite_count) next_sprite[-1].size_and_link &= 0xFF00;
    else sprite_table[0].y = 0, sprite_table[0].size_and_link = 0;
    picture_ready = 1;
}

void present_sprites(void)
{
    dma(VRAM_WRITE(SPRITE_TABLE), sprite_table, (sprite_count ? sprite_count : 1) * 4);
}
