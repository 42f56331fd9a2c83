/* What the compiler and SGDK declare, for a project whose machine has neither. Only the names and
 * layouts that a game's variables can be made of are here. A project's own declarations, and the
 * headers in $GDK, replace these. */

#define __GNUC__ 13
#define __STDC__ 1
#define __STDC_VERSION__ 201710L
#define __m68k__ 1
#define __mc68000__ 1
#define SGDK_GCC 1
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define alignas _Alignas
#define NO_INLINE
#define FORCE_INLINE inline
#define FASTCALL
#define HINTERRUPT_CALLBACK void
#define RAM_SECT

/* SGDK's bool was a word until 1.80, which also brought hintCaller. If the sizes of the game's
 * variables say otherwise, they win. */
#if __has_symbol(vtimer) && !__has_symbol(hintCaller)
typedef unsigned short __likeliest_bool;
#else
typedef unsigned char __likeliest_bool;
#endif
typedef __likeliest_bool bool, vbool;
typedef unsigned char _Bool;

typedef signed char s8, vs8, int8_t, int_least8_t;
typedef short s16, vs16, p16, int16_t, int_least16_t;
typedef long s32, vs32, int32_t, int_least32_t, intptr_t, ptrdiff_t;
typedef long long s64, int64_t;
typedef unsigned char u8, vu8, uint8_t, uint_least8_t;
typedef unsigned short u16, vu16, uint16_t, uint_least16_t;
typedef unsigned long u32, vu32, uint32_t, uint_least32_t, uintptr_t, size_t;
typedef unsigned long long u64, uint64_t;
typedef short fix16, f16, vfix16, vf16, fastfix16, ff16;
typedef long fix32, f32, vfix32, vf32, fastfix32, ff32;

#define FIX16(number) ((fix16)((number) * 64))
#define FIX32(number) ((fix32)((number) * 1024))
#define F16 FIX16
#define F32 FIX32

#define __VECTORS(T, ELEMENT) \
    typedef struct { ELEMENT x, y; } Vect2D_##T, V2##T; \
    typedef struct { ELEMENT x, y, z; } Vect3D_##T, V3##T; \
    typedef struct { ELEMENT x, y, z, w; } Vect4D_##T, V4##T; \
    typedef struct { V2##T a, b; } Mat2D_##T, M2##T; \
    typedef struct { V3##T a, b, c; } Mat3D_##T, M3##T; \
    typedef struct { V4##T a, b, c, d; } Mat4D_##T, M4##T;
__VECTORS(u16, u16)
__VECTORS(s16, s16)
__VECTORS(u32, u32)
__VECTORS(s32, s32)
__VECTORS(f16, fix16)
__VECTORS(f32, fix32)
__VECTORS(ff16, fastfix16)
__VECTORS(ff32, fastfix32)
typedef V3f16 Translation3D, Rotation3D;

typedef struct { s16 x, y; u16 w, h; } Box;
typedef struct { s16 x, y; u16 ray; } Circle;
typedef struct { s8 x, y; u8 w, h; } BoxCollision;
typedef struct { s8 x, y; u16 ray; } CircleCollision;
typedef struct { u16 startIndex, endIndex, *free, *vram; } VRAMRegion;
typedef struct { void *bank, **allocStack, **free; u16 objectSize, size; } Pool;
typedef struct { u16 value; } VDPPlan;

typedef void VoidCallback(void), _voidCallback(void), JoyEventCallback(void),
    FrameChangeCallback(void), ObjectCallback(void);
typedef struct Object_ { u16 internalState, type; ObjectCallback *init, *update, *end; } Object;

/* These differ between versions, and no variable's size can confirm them, as games only point to
 * them. The profile finds their layout from the ROM's code, so no library header replaces them. */
typedef struct __Sprite Sprite;
typedef struct __SpriteDefinition SpriteDefinition;
typedef struct __AnimationFrame AnimationFrame;

enum { FALSE, TRUE };
enum { MAX_VDP_SPRITE = 80, SAT_MAX_SIZE = 80 };
typedef enum { VISIBLE, HIDDEN, AUTO_FAST, AUTO_SLOW } SpriteVisibility;
typedef enum { BG_A, BG_B, WINDOW } VDPPlane;
typedef enum { CPU, DMA, DMA_QUEUE, DMA_QUEUE_COPY } TransferMethod;
typedef enum { SOUND_PCM_CH_AUTO = -1, SOUND_PCM_CH1, SOUND_PCM_CH2, SOUND_PCM_CH3, SOUND_PCM_CH4 } SoundPCMChannel;
