/* Animation, drawing order and the VDP's sprite table. */
#include "engine.h"

enum { HARDWARE_SPRITES = 80, ORIGIN = 128, WIDEST = 320 };
/* The size of a piece, and how far from its actor one can reach. */
enum { LARGEST = 32, FARTHEST = 136 };

typedef struct {
    s16 y;
    u8 size, link;
    u16 tile;
    s16 x;
} HardwareSprite;

static HardwareSprite sprite_table[HARDWARE_SPRITES];
HardwareSprite *sprite_table_end, *sprite_table_limit;
static Actor *first_drawn, **drawn_end = &first_drawn;

OBSERVED void warn_too_many_sprites(void) {}
OBSERVED static void warn_sprite_not_loaded(const Actor *actor) { (void)actor; }

OBSERVED void preload_sprites(void) { load_tiles(&current_scene->preloaded_tiles); }

OBSERVED void free_preloaded_sprites(void)
{
    first_drawn = NULL, drawn_end = &first_drawn;
#if USES_SPRITE_STREAMING
    forget_streamed_frames();
#endif
}

/* Lower depths are in front. Among equals, the one added first is. */
void add_drawn(Actor *actor)
{
    Actor **link = drawn_end;
    if (first_drawn && ((Actor *)((u8 *)link - OFFSET(next_drawn)))->depth > actor->depth) {
        for (link = &first_drawn; (*link)->depth <= actor->depth;) link = &(*link)->next_drawn;
    }
    Actor *next = actor->next_drawn = *link;
    *link = actor, actor->drawn_link = link;
    if (next) next->drawn_link = &actor->next_drawn;
    else drawn_end = &actor->next_drawn;
}

void remove_drawn(Actor *actor)
{
    Actor *next = *actor->drawn_link = actor->next_drawn;
    if (next) next->drawn_link = actor->drawn_link;
    else drawn_end = actor->drawn_link;
}

void set_depth(Actor *actor, s16 depth)
{
    if (actor->depth == depth) return;
    actor->depth = depth;
    if (!actor->pieces) return;
    remove_drawn(actor);
    add_drawn(actor);
}

void set_frame(Actor *actor, s16 frame)
{
    const Sprite *sprite = actor->own_sprite;
    if (!sprite) return;
    actor->pose = NULL, actor->ended_animation = 0;
    actor->frame = clamped(frame, 0, sprite->frame_count - 1);
    actor->pieces = sprite->frames[actor->frame];
}

void start_animation(Actor *actor, u16 name)
{
    const Sprite *sprite = actor->own_sprite;
    for (u16 index = 0; sprite && index < sprite->animation_count; index++) {
        const Pose *pose = sprite->animations[index];
        if (pose->animation != name) continue;
        actor->pose = pose, actor->pieces = pose->pieces, actor->ended_animation = 0;
        actor->frame = pose->frame, actor->animation_wait = pose->period;
    }
}

INLINE u16 is_streamed(const Sprite *sprite)
{
    const SpriteStream *const *streams = current_scene->sprite_streams;
    return USES_SPRITE_STREAMING && streams && streams[sprite->index];
}

/* An animation goes on if the new sprite has one of its name. */
void wear_sprite(Actor *actor, const Sprite *sprite)
{
    const Pose *before = actor->pose;
    if (!actor->pieces) add_drawn(actor);
    actor->own_sprite = sprite, actor->is_streamed = is_streamed(sprite);
    actor->first_tile = current_scene->sprite_tiles[sprite->index];
    set_frame(actor, actor->frame);
    if (before) start_animation(actor, before->animation);
    if (!actor->pose && sprite->animation_count)
        start_animation(actor, sprite->animations[0]->animation);
}

void set_sprite(Actor *actor, s16 number)
{
    if ((u16)number >= SPRITE_COUNT || !current_scene->sprite_tiles[number])
        warn_sprite_not_loaded(actor);
    else if (actor->own_sprite != all_sprites[number]) wear_sprite(actor, all_sprites[number]);
}

/* A piece off the screen is left out: it would count against its lines, and at x = 0 mask them. */
static void draw_pieces(const Piece *piece, u16 first_tile, s16 x, s16 y, u16 flips)
{
    HardwareSprite *sprite = sprite_table_end;
    do {
        s16 left = x + (flips & FLIP_ACROSS ? piece->flipped_left : piece->left);
        s16 top = y + (flips & FLIP_DOWN ? piece->flipped_top : piece->top);
        if ((u16)(left + LARGEST) >= WIDEST + LARGEST ||
            (u16)(top + LARGEST) >= SCREEN_HEIGHT + LARGEST)
            continue;
        if (RARELY(sprite == sprite_table_limit)) {
            warn_too_many_sprites();
            break;
        }
        sprite->y = top + ORIGIN;
        sprite->size = piece->size;
        sprite->tile = (first_tile + piece->tile) ^ flips;
        sprite++->x = left + ORIGIN;
    } while (!piece++->is_last);
    sprite_table_end = sprite;
}

/* `first_tile` is where the frame was last, and becomes where it is. */
INLINE void draw_on_screen(const Sprite *sprite, u16 frame, u16 *first_tile, s16 x, s16 y,
                           u16 flips)
{
    x -= camera_x, y -= camera_y;
    if ((u16)(x + FARTHEST) >= WIDEST + 2 * FARTHEST ||
        (u16)(y + FARTHEST) >= SCREEN_HEIGHT + 2 * FARTHEST)
        return;
    const Piece *pieces = sprite->frames[frame];
#if USES_SPRITE_STREAMING
    if (is_streamed(sprite)) pieces = stream_frame(sprite, frame, first_tile);
#endif
    draw_pieces(pieces, *first_tile, x, y, flips);
}

void draw_frame(const Sprite *sprite, u16 frame, s16 x, s16 y, u16 flips)
{
    u16 first_tile = current_scene->sprite_tiles[sprite->index];
    draw_on_screen(sprite, frame, &first_tile, x, y, flips);
}

void draw_actor(Actor *actor)
{
    u16 flips =
        (actor->world_scale_x < 0 ? FLIP_ACROSS : 0) | (actor->world_scale_y < 0 ? FLIP_DOWN : 0);
    draw_on_screen(actor->own_sprite, actor->frame, &actor->first_tile, actor->world_x,
                   actor->world_y, flips);
}

OBSERVED void sync_actors(void)
{
    order_actors();
    if (plain_movers.count) locate_plain_actors(plain_movers.actors, plain_movers.count);
    EACH_LISTED(actor, other_movers.actors) update_transform(actor);
    scroll_planes();
#if USES_SPRITE_STREAMING
    begin_streamed_frames();
#endif
    sprite_table_end = sprite_table, sprite_table_limit = sprite_table + (u16)screen_width / 4;
    if (first_drawn) draw_listed_actors(first_drawn, !game_stands_still());
#if USES_PROJECTILES
    draw_projectiles();
#endif
#if USES_PARTICLES
    draw_particles();
#endif
    if (sprite_table_end == sprite_table) sprite_table_end++->y = 0;
    picture_ready = 1;
}

/* Each entry links to the next for good, so only the last needs a change, and only while it is
 * sent. */
void present_sprites(void)
{
    u8 link = sprite_table_end[-1].link;
    sprite_table_end[-1].link = 0;
    dma(VRAM_WRITE(SPRITE_TABLE), sprite_table, (sprite_table_end - sprite_table) * 4);
    sprite_table_end[-1].link = link;
}

void set_up_sprites(void)
{
    for (u16 index = 0; index < HARDWARE_SPRITES; index++) sprite_table[index].link = index + 1;
}
