/* Loading tiles that reach the first of the sprites', or that end just before it. */
#include "engine.h"

void subject(void)
{
    start_engine();
    SPR_addSprite(ENGINE_LOADS_TILES);
    end_frame();
    VDP_loadTileData(artwork, FIRST_SPRITE_TILE - 8, BROKEN ? 9 : 8, BY_QUEUE); /* HERE */
    for (;;) end_frame();
}
