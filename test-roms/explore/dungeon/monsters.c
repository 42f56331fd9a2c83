/* The room's moving hazards, in a list on the heap. */
#include "dungeon.h"

enum { TRAIL_LENGTH = 32, FRAMES_BETWEEN_SHOTS = 64, FIREBALL_SPEED = 2, GHOST_SLEEP_FRAMES = 90 };

typedef struct Monster {
    struct Monster *next;
    Point place, speed;
    /* Where the hero has been lately. Only a ghost has one. */
    Point *trail;
    u16 age;
    u8 kind;
    bool is_dead;
} Monster;

static Monster *monsters;
static u16 heap[448];

void reset_monsters(void)
{
    monsters = NULL;
    reset_heap(heap, sizeof heap);
}

static void free_monster(Monster *monster)
{
#if !BROKEN
    release(monster->trail);
#endif
    release(monster);
}

void remove_monsters(void)
{
    while (monsters) {
        Monster *monster = monsters;
        monsters = monster->next;
        free_monster(monster);
    }
}

static Monster *spawn(enum Art kind, Point place, Point speed)
{
    Monster *monster = allocate(sizeof *monster);
    if (!monster)
        return NULL;
    monster->kind = kind;
    monster->place = place;
    monster->speed = speed;
    monster->trail = NULL;
    monster->age = 0;
    monster->is_dead = false;
    monster->next = monsters;
    return monsters = monster;
}

static void add_ghost(Point place)
{
    Monster *ghost = spawn(GHOST, place, (Point){0, 0});
    if (!ghost)
        return;
    ghost->trail = allocate(TRAIL_LENGTH * sizeof(Point));
    for (u16 step = 0; step < TRAIL_LENGTH; step++)
        ghost->trail[step] = place;
}

void add_monster(char symbol, Point place)
{
    switch (symbol) {
    case 'h': spawn(BLADE, place, (Point){2, 0}); break;
    case 'v': spawn(BLADE, place, (Point){0, 2}); break;
    case 's': spawn(SLIME, place, (Point){1, 0}); break;
    case 'e': spawn(EYE, place, (Point){0, 0}); break;
    case 'g': add_ghost(place); break;
    }
}

/* Monsters keep off the room's rim, so that a doorway is safe. */
static bool advance(Monster *monster)
{
    s16 x = monster->place.x + monster->speed.x, y = monster->place.y + monster->speed.y;
    if (x < 24 || x > ROOM_WIDTH - 24 || y < 24 || y > ROOM_HEIGHT - 24 || tile_at(x, y) >= WALL)
        return false;
    monster->place.x = x;
    monster->place.y = y;
    return true;
}

static void shoot_at_hero(Point from)
{
    s16 across = hero.place.x - from.x, down = hero.place.y - from.y;
    s16 tiles_away = (magnitude(across) + magnitude(down)) >> 4;
#if !BROKEN
    if (tiles_away == 0)
        return;
#endif
    s16 frames_of_flight = tiles_away * (16 / FIREBALL_SPEED);
    spawn(FIREBALL, from, (Point){divide(across, frames_of_flight), divide(down, frames_of_flight)});
}

static void haunt(Monster *ghost)
{
    Point *oldest = &ghost->trail[ghost->age % TRAIL_LENGTH];
    if (ghost->age > GHOST_SLEEP_FRAMES && ghost->age & 1) {
        ghost->place.x += oldest->x > ghost->place.x ? 1 : -1;
        ghost->place.y += oldest->y > ghost->place.y ? 1 : -1;
    }
    *oldest = hero.place;
}

static void run_monster(Monster *monster)
{
    static const Point headings[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    monster->age++;
    switch (monster->kind) {
    case BLADE:
        if (!advance(monster))
            monster->speed = (Point){-monster->speed.x, -monster->speed.y};
        break;
    case SLIME:
        if (!advance(monster) || monster->age % 32 == 0)
            monster->speed = headings[next_random(&random_state) >> 14];
        break;
    case EYE:
        if (monster->age % FRAMES_BETWEEN_SHOTS == 0)
            shoot_at_hero(monster->place);
        break;
    case FIREBALL:
        monster->is_dead |= !advance(monster) || monster->age == 2 * FRAMES_BETWEEN_SHOTS;
        break;
    case GHOST:
        haunt(monster);
        break;
    }
    show_at(monster->place, monster->kind);
    /* An eye is set in the floor, and only its fire hurts. */
    if (monster->kind != EYE && are_within(monster->place, hero.place, 11))
        hurt_hero();
}

void run_monsters(void)
{
    for (Monster *monster = monsters; monster; monster = monster->next)
        run_monster(monster);
    for (Monster **link = &monsters; *link;) {
        Monster *monster = *link;
        if (monster->is_dead) {
            *link = monster->next;
            free_monster(monster);
        } else {
            link = &monster->next;
        }
    }
}

void blast_monsters(Point place, s16 reach)
{
    for (Monster *monster = monsters; monster; monster = monster->next)
        if (monster->kind == SLIME && are_within(monster->place, place, reach)) {
            monster->is_dead = true;
            hero.score += 100;
            draw_counters();
        }
}
