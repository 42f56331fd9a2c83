# Builds the test ROMs with Debian's gcc-m68k-linux-gnu. OUT=FOLDER puts them elsewhere.
CROSS ?= m68k-linux-gnu-
OUT ?= .

# Store merging makes word accesses at odd addresses, which a 68000 faults on.
CFLAGS = -m68000 -mstrict-align -std=gnu11 -O1 -ffile-prefix-map="$(CURDIR)"=. -Iharness \
	-ffreestanding -fno-store-merging -fno-pic -fno-delete-null-pointer-checks \
	--param=min-pagesize=0 -Wall -Wextra -Werror
# No libgcc: Debian's is 68020 code. A build ID would land on the vector table.
LDFLAGS = -nostdlib -static -T harness/rom.ld -Wl,--build-id=none,-z,noexecstack,-n,--fatal-warnings
HARNESS = harness/start.S harness/video.c

# The prefix puts the engine's source outside the game's folder, where a library's lies.
ENGINE = -Iengine -ffile-prefix-map=engine=/engine -Wl,--defsym=_bend=bss_end engine/engine.c

RULES = $(basename $(wildcard rules/*.c))
LAYOUTS = array counted range pointers list parallel
GAMES = $(patsubst %/main.c,%,$(wildcard explore/*/main.c))

hardware: $(patsubst %.c,$(OUT)/%.bin,$(wildcard hardware/*.c))
# For each rule of the checker, a ROM that breaks it and a near twin that is clean.
rules: $(RULES:%=$(OUT)/%.broken.elf) $(RULES:%=$(OUT)/%.clean.elf)
# One game, with its enemies kept in each of the ways that discovery knows.
discovery: $(LAYOUTS:%=$(OUT)/discovery/%.elf)
# For the search, each game with five bugs deep in it, and its twin with none.
explore: $(GAMES:%=$(OUT)/%.broken.elf) $(GAMES:%=$(OUT)/%.clean.elf)
.PHONY: hardware rules discovery explore

$(OUT)/hardware/save-ram.bin $(OUT)/rules/save-ram-undeclared.clean.elf: CFLAGS += -DSAVE_RAM
$(OUT)/hardware/mapper.bin: CFLAGS += -DMAPPER
$(OUT)/mistakes/%.optimised.elf: CFLAGS += -O3 -flto

$(OUT)/hardware/%.bin: hardware/%.c $(wildcard harness/*) Makefile
	mkdir -p $(@D)
	$(CROSS)gcc $(CFLAGS) $(LDFLAGS) $(HARNESS) harness/report.c $< -o $@.elf
	$(CROSS)objcopy -O binary $@.elf $@
	rm $@.elf
	chmod a-x $@

$(OUT)/rules/%.elf: $(wildcard harness/* engine/* rules/*) Makefile
	mkdir -p $(@D)
	$(CROSS)gcc $(CFLAGS) -g $(LDFLAGS) -DBROKEN=$(if $(filter %.broken,$*),1,0) \
		$(HARNESS) harness/subject.c rules/$(basename $*).c -o $@ \
		$(if $(shell grep engine.h rules/$(basename $*).c),$(ENGINE))

# NUMBER.plain.elf or NUMBER.optimised.elf, which makes one of the game's mistakes with memory.
$(OUT)/mistakes/%.elf: $(wildcard harness/* engine/* mistakes/*.c) Makefile
	mkdir -p $(@D)
	$(CROSS)gcc $(CFLAGS) -g $(LDFLAGS) -DMISTAKE=$(basename $*) -fno-aggressive-loop-optimizations \
		-Wno-array-bounds $(HARNESS) harness/subject.c mistakes/game.c $(ENGINE) -o $@

$(OUT)/discovery/%.elf: $(wildcard harness/* discovery/*) Makefile
	mkdir -p $(@D)
	$(CROSS)gcc $(CFLAGS) -g $(LDFLAGS) -D$* $(HARNESS) discovery/game.c -o $@
	$(CROSS)objcopy -O binary $@ $(OUT)/$*.bin

$(OUT)/explore/%.elf: $(wildcard harness/* explore/*/*.[ch]) Makefile
	mkdir -p $(@D)
	$(CROSS)gcc $(CFLAGS) -g $(LDFLAGS) -Iexplore/kit -DBROKEN=$(if $(filter %.broken,$*),1,0) \
		$(HARNESS) explore/kit/*.c explore/$(basename $*)/*.c -o $@
	$(CROSS)objcopy -O binary $@ $(OUT)/$*.bin
