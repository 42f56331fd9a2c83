/* The hero: how she moves, and what she picks up. */
#include "dungeon.h"

enum { HALF_SIZE = 5, SPEED = 2, FALLEN_FRAMES = 50 };

Hero hero;

void reset_hero(void)
{
    hero.place = (Point){48, 80};
    hero.state = WALKING;
    hero.keys = hero.score = 0;
    hero.has_bombs = hero.has_map = false;
}

void hurt_hero(void)
{
    if (hero.state != WALKING)
        return;
    hero.state = FALLEN;
    hero.state_timer = FALLEN_FRAMES;
}

/* A door is two tiles wide or two tiles high, and one key opens both. */
static void unlock_door(Point place)
{
    static const Point offsets[] = {{0, 0}, {-16, 0}, {16, 0}, {0, -16}, {0, 16}};
    for (const Point *offset = offsets; offset < offsets + 5; offset++) {
        Point part = {place.x + offset->x, place.y + offset->y};
        if (tile_at(part.x, part.y) == LOCKED_DOOR)
            set_tile(part, FLOOR);
    }
    hero.keys--;
    draw_counters();
}

static bool push_against(s16 x, s16 y)
{
    enum Art tile = tile_at(x, y);
    if (tile == LOCKED_DOOR && hero.keys)
        unlock_door((Point){x, y});
    return tile >= WALL;
}

static void walk(void)
{
    Point *place = &hero.place;
    if (buttons_held & (LEFT | RIGHT)) {
        s16 front = place->x + (buttons_held & LEFT ? -HALF_SIZE - SPEED : HALF_SIZE + SPEED);
        if (!push_against(front, place->y - HALF_SIZE) && !push_against(front, place->y + HALF_SIZE))
            place->x += buttons_held & LEFT ? -SPEED : SPEED;
    }
    if (buttons_held & (UP | DOWN)) {
        s16 front = place->y + (buttons_held & UP ? -HALF_SIZE - SPEED : HALF_SIZE + SPEED);
        if (!push_against(place->x - HALF_SIZE, front) && !push_against(place->x + HALF_SIZE, front))
            place->y += buttons_held & UP ? -SPEED : SPEED;
    }
    if (buttons_held & (UP | DOWN | LEFT | RIGHT))
        hero.step_timer++;
}

static void leave_room(void)
{
    Point *place = &hero.place;
    if (place->x < 0) {
        place->x = ROOM_WIDTH - 8;
        enter_room(room - 1);
    } else if (place->x >= ROOM_WIDTH) {
        place->x = 8;
        enter_room(room + 1);
    } else if (place->y < 0) {
        place->y = ROOM_HEIGHT - 8;
        enter_room(room - ROOMS_ACROSS);
    } else {
        place->y = 8;
        enter_room(room + ROOMS_ACROSS);
    }
}

static void touch_tile(void)
{
    switch (tile_at(hero.place.x, hero.place.y)) {
    case LAVA:
        hurt_hero();
        return;
    case BELT_EAST:
    case BELT_WEST:
        hero.state = RIDING_BELT;
        return;
    case CROWN:
        change_state(VICTORY);
        return;
    case COIN:
        coins_in_room[room]--;
        break;
    case KEY:
        hero.keys++;
        break;
    case HEART:
        hero.lives++;
        break;
    case BOMB_BAG:
        hero.has_bombs = true;
        break;
    case MAP:
        reveal_map();
        break;
    case SWITCH:
        throw_switch();
        break;
    default:
        return;
    }
    hero.score += 25;
    set_tile(hero.place, FLOOR);
    draw_counters();
}

static void ride_belt(void)
{
    enum Art tile = tile_at(hero.place.x, hero.place.y);
    if (tile == BELT_EAST || tile == BELT_WEST)
        hero.place.x += tile == BELT_EAST ? SPEED : -SPEED;
    else
        hero.state = WALKING;
}

static void lose_life(void)
{
    if (--hero.lives == 0) {
        change_state(DEFEAT);
        return;
    }
    hero.state = WALKING;
    hero.place = hero.entrance;
    draw_counters();
    enter_room(room);
}

void run_hero(void)
{
    switch (hero.state) {
    case WALKING:
        if (hero.has_bombs && buttons_pressed & (BUTTON_A | BUTTON_B | BUTTON_C))
            lay_bomb();
        walk();
        if (is_in_room(hero.place.x, hero.place.y))
            touch_tile();
        else
            leave_room();
        break;
    case RIDING_BELT:
        ride_belt();
        break;
    case FALLEN:
        if (--hero.state_timer == 0)
            lose_life();
        break;
    }
}

void show_hero(void)
{
    if (hero.state != FALLEN || hero.state_timer & 4)
        show_at(hero.place, hero.step_timer & 8 ? HERO_STEPPING : HERO);
}
