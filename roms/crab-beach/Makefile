# Builds out/rom.out and out/rom.bin with Debian's gcc-m68k-linux-gnu. OUT=FOLDER puts them elsewhere.
# Like a release build of SGDK, it is optimised at link time and has no debug information.
CROSS ?= m68k-linux-gnu-
OUT ?= out

SOURCES = src/start.s src/main.c src/beach.c src/video.c
# roms/star-catcher/Makefile gives the reasons for the other flags.
CFLAGS = -O3 -flto -Iinc -m68000 -mstrict-align -std=c11 \
	-ffreestanding -fno-store-merging -fno-pic -Wall -Wextra -Werror
LDFLAGS = -nostdlib -static -T rom.ld -Wl,--build-id=none,-z,noexecstack,--fatal-warnings

$(OUT)/rom.bin: $(OUT)/rom.out
	$(CROSS)objcopy -O binary $< $@
	chmod a-x $< $@

$(OUT)/rom.out: $(SOURCES) inc/game.h rom.ld Makefile
	mkdir -p $(OUT)
	$(CROSS)gcc $(CFLAGS) $(LDFLAGS) $(SOURCES) -o $@
