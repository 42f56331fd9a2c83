/* Particles: sprites that fly, play their frames once, and touch nothing. */
#include "../engine.h"

typedef struct {
    const ParticleKind *kind;
    s16 x, y;
    u16 part_x, part_y, frames_left, frame, frame_wait;
    fixed vx, vy;
} Particle;

static Particle particle_pool[MAX_PARTICLES];
static u16 oldest_particle;

/* With no room, the oldest makes way. */
void emit_particle(const ParticleKind *kind, s16 x, s16 y, fixed vx, fixed vy)
{
    particle_pool[oldest_particle] =
        (Particle){kind, x, y, 0, 0, kind->life + 1, 0, kind->period, vx, vy};
    if (++oldest_particle == MAX_PARTICLES) oldest_particle = 0;
}

OBSERVED void move_particles(void)
{
    for (Particle *particle = particle_pool; particle < particle_pool + MAX_PARTICLES; particle++) {
        if (!particle->frames_left) continue;
        const ParticleKind *kind = particle->kind;
        particle->frames_left--;
        particle->vy += kind->gravity;
        advance_by(&particle->x, &particle->part_x, particle->vx);
        advance_by(&particle->y, &particle->part_y, particle->vy);
        if (--particle->frame_wait || particle->frame + 1 == kind->sprite->frame_count) continue;
        particle->frame++, particle->frame_wait = kind->period;
    }
}

void draw_particles(void)
{
    for (const Particle *particle = particle_pool; particle < particle_pool + MAX_PARTICLES;
         particle++) {
        if (particle->frames_left)
            draw_frame(particle->kind->sprite, particle->frame, particle->x, particle->y, 0);
    }
}

OBSERVED void free_particles(void) { memset(particle_pool, 0, sizeof particle_pool); }
