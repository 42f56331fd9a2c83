/* The modules, of which only those that an event uses are compiled. */
#pragma once

#if USES_TIMERS
void start_timer(Actor *owner, Event event, s16 frames, u16 repeats),
    stop_timer(Actor *owner, Event event);
void update_timers(void), free_timers(void);
#endif

#if USES_TWEENS
void start_tween(const Actor *owner, s16 *place, s16 to, s16 frames, u16 eased);
void update_tweens(void), free_tweens(void);
#endif

#if USES_CAMERA
void follow_with_camera(const Actor *actor), aim_camera(s16 x, s16 y);
void update_camera(void), reset_camera(void);
#endif

#if USES_SCROLL
void scroll_rows(s16 first, s16 last, fixed parallax, fixed drift);
void update_scroll(void), present_scroll(void), forget_scroll(void);
#endif

#if USES_PROJECTILES
typedef struct {
    const char *name;
    const Sprite *sprite;
    Box box;
    u16 life, group;
    fixed gravity;
    Event event;
} ProjectileKind;
void shoot_projectile(const ProjectileKind *kind, s16 x, s16 y, fixed vx, fixed vy,
                      const Actor *shooter);
void projectiles(void), draw_projectiles(void), free_projectiles(void);
#endif

#if USES_PARTICLES
typedef struct {
    const char *name;
    const Sprite *sprite;
    u16 life, period;
    fixed gravity;
} ParticleKind;
void emit_particle(const ParticleKind *kind, s16 x, s16 y, fixed vx, fixed vy);
void move_particles(void), draw_particles(void), free_particles(void);
#endif

#if USES_ARRAYS
typedef struct {
    const char *name;
    s16 *items;
    u16 length;
} Array;
extern const Array *const scene_arrays[];
s16 *array_item(const Array *array, s16 index);
void free_arrays(void);
#endif

#if USES_THREADS
typedef enum __attribute__((packed)) {
    WAIT_FRAMES,
    WAIT_BUTTON,
    WAIT_FADE,
    WAIT_MOVE,
    WAIT_CONDITION
} Wait;
struct Thread {
    const Script *script; /* Null in a free slot. */
    Actor *owner;         /* Null for the scene. */
    Thread *next;
    Wait waits_for;
    u16 resume_point, line, since, amount;
    u16 kept[KEPT_WORDS]; /* Its local values, and its scopes as handles. */
};
extern Thread *scene_threads;
Thread *suspend_script(Thread *thread, Actor *owner, const Script *script, u16 resume_point,
                       u16 line, Wait waits_for, s16 amount);
void resume_threads(Actor *owner), end_threads(Actor *owner), free_threads(void);
u16 is_waiting(const Actor *owner, const Script *script);
INLINE void keep_fraction(u16 *kept, fraction value) { kept[0] = value >> 16, kept[1] = value; }
INLINE fraction kept_fraction(const u16 *kept) { return (u32)kept[0] << 16 | kept[1]; }
void keep_scope(u16 *kept, const Scope *scope), restore_scope(Scope *scope, const u16 *kept);
#endif
