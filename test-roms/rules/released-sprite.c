/* Moving a sprite that has been released, or its neighbour. */
#include "engine.h"

void subject(void)
{
    start_engine();
    Sprite *hero = SPR_addSprite(ENGINE_LOADS_TILES), *enemy = SPR_addSprite(ENGINE_LOADS_TILES);
    SPR_releaseSprite(enemy);
    SPR_setPosition(BROKEN ? enemy : hero, 10, 20); /* HERE */
}
