/* Projectiles: lighter than actors, with no scripts. One ends at the first actor or wall it meets.
 */
#include "../engine.h"

typedef struct {
    const ProjectileKind *kind;
    s16 x, y, team;
    u16 part_x, part_y, frames_left;
    fixed vx, vy;
    Handle shooter;
    const Pose *pose;
    u16 pose_wait;
} Projectile;

static Projectile projectile_pool[MAX_PROJECTILES];

#define EACH_PROJECTILE(shot) \
    for (Projectile *shot = projectile_pool; shot < projectile_pool + MAX_PROJECTILES; shot++) \
        if (shot->frames_left)

OBSERVED static void warn_projectile_failed(const ProjectileKind *kind) { (void)kind; }

void shoot_projectile(const ProjectileKind *kind, s16 x, s16 y, fixed vx, fixed vy,
                      const Actor *shooter)
{
    for (Projectile *shot = projectile_pool; shot < projectile_pool + MAX_PROJECTILES; shot++) {
        if (shot->frames_left) continue;
        *shot = (Projectile){kind,
                             x,
                             y,
                             or_nobody(shooter)->team,
                             0,
                             0,
                             kind->life + 1,
                             vx,
                             vy,
                             handle_of(shooter),
                             kind->pose,
                             kind->pose ? kind->pose->period + 1 : 0};
        return;
    }
    warn_projectile_failed(kind);
}

OBSERVED static void move_projectiles(void)
{
    EACH_PROJECTILE(shot) {
        shot->frames_left--;
        shot->vy += shot->kind->gravity;
        advance_by(&shot->x, &shot->part_x, shot->vx);
        advance_by(&shot->y, &shot->part_y, shot->vy);
        if (shot->pose && !--shot->pose_wait)
            shot->pose = shot->pose->next, shot->pose_wait = shot->pose->period;
    }
}

OBSERVED static void overlap_projectiles(void)
{
    EACH_PROJECTILE(shot) {
        const ProjectileKind *kind = shot->kind;
        Box box = {shot->x + kind->box.left, shot->y + kind->box.top, shot->x + kind->box.right,
                   shot->y + kind->box.bottom};
        EACH_MEMBER(actor, kind->group) {
            if (!boxes_overlap(&box, &actor->box) || actor->handle == shot->shooter ||
                !actor->awake)
                continue;
            shot->frames_left = 0;
            run_scripts(actor, actor->definition->scripts, kind->event, look_up(shot->shooter),
                        shot->team);
            break;
        }
    }
}

OBSERVED static void collide_projectiles(void)
{
    EACH_PROJECTILE(shot) {
        if (map_has(CELL_SOLID, shot->x, shot->y)) shot->frames_left = 0;
    }
}

OBSERVED void projectiles(void)
{
    move_projectiles();
    overlap_projectiles();
    collide_projectiles();
}

void draw_projectiles(void)
{
    EACH_PROJECTILE(shot) {
        const Sprite *sprite = shot->kind->sprite;
        /* In format 1, one that names no animation plays its whole sheet backwards. */
        if (shot->pose)
            draw_frame(sprite, shot->pose->frame, shot->x, shot->y, shot->vx < 0 ? FLIP_ACROSS : 0);
        else
            draw_frame(sprite, whole_remainder(shot->frames_left / 4, sprite->frame_count), shot->x,
                       shot->y, 0);
    }
}

OBSERVED void free_projectiles(void) { memset(projectile_pool, 0, sizeof projectile_pool); }
