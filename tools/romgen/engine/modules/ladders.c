/* Ladders. The top of each is a platform, through which a climber passes. */
#include "../engine.h"

INLINE u16 has_ladder(const Box *box, s16 y) { return map_has(CELL_LADDER, centre_x_of(box), y); }

u16 is_at_ladder(const Actor *actor)
{
    const Box *box = &actor->box;
    return has_ladder(box, box->bottom - 1) || has_ladder(box, centre_y_of(box));
}

/* A ladder may go through a gap no wider than itself, so its climber is drawn to its middle. */
static fixed speed_to_middle(const Box *box, s16 y)
{
    enum { WIDEST = 3 * CELL_SIDE };
    s16 centre = centre_x_of(box), left = centre & -CELL_SIDE, right = left + CELL_SIDE;
    while (right - left <= WIDEST && map_has(CELL_LADDER, left - 1, y)) left -= CELL_SIDE;
    while (right - left <= WIDEST && map_has(CELL_LADDER, right, y)) right += CELL_SIDE;
    return right - left > WIDEST ? 0 : sign_of((left + right) / 2 - centre) * ONE;
}

/* True if the player is climbing, and so neither runs nor jumps. */
u16 steer_on_ladder(Actor *actor, s16 across, s16 down, u16 jumps)
{
    const Box *box = &actor->box;
    u16 stands = actor->touching & ON_FLOOR;
    u16 can_descend = down > 0 && has_ladder(box, box->bottom);
    if (!can_descend && (!is_at_ladder(actor) || (stands && down >= 0))) {
        /* At the top, it must not fly on. */
        if (actor->is_climbing) actor->vy = 0;
        return actor->is_climbing = 0;
    }
    if (actor->is_climbing && jumps) {
        actor->vy = -actor->own_jump;
        return actor->is_climbing = 0;
    }
    /* One that has just jumped off does not catch hold again until it falls. */
    if (!actor->is_climbing && (!down || actor->vy < -actor->own_speed / 2)) return 0;
    fixed pace = actor->own_speed - (actor->own_speed >> 2);
    actor->vy = down * pace;
    actor->vx = across ? across * pace : down ? speed_to_middle(box, box->bottom - (down < 0)) : 0;
    /* With `ax` set, friction leaves the speed alone. */
    actor->ax = sign_of(actor->vx);
    return actor->is_climbing = 1;
}
