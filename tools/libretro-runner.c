/* Runs a ROM on a libretro core with no input and discards its output, so that tools/bench can time
   another emulator: libretro-runner CORE ROM FRAMES */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GET_SYSTEM_FOLDER = 9, SET_PIXEL_FORMAT = 10, GET_OPTION = 15, LIST_OPTIONS = 16, GET_LOG = 27 };
enum { GET_SAVE_FOLDER = 31, LARGEST_ROM = 32 << 20, MOST_OPTIONS = 256 };

typedef struct { const char *name, *text; } Option;
static Option options[MOST_OPTIONS + 1];

static void *core;

static void fail(const char *file, const char *cause)
{
    fprintf(stderr, "error: %s: %s\n", file, cause);
    exit(2);
}

static void *function(const char *name)
{
    void *found = dlsym(core, name);
    if (!found)
        fail(name, "the core lacks this function; name a libretro core");
    return found;
}

static size_t take_samples(const void *samples, size_t count) { return samples ? count : 0; }
/* Stands for every callback whose arguments and result do not matter. */
static int nothing(void) { return 0; }

/* An option is listed as "Title; default|other". Some cores crash unless they are told the default. */
static void keep_defaults(const Option *listed)
{
    for (Option *kept = options; listed->name && kept < options + MOST_OPTIONS; listed++) {
        char choice[128];
        if (listed->text && sscanf(listed->text, "%*[^;]; %127[^|]", choice) == 1)
            *kept++ = (Option){strdup(listed->name), strdup(choice)};
    }
}

static bool tell_default(Option *asked)
{
    const Option *option = options;
    while (option->name && strcmp(option->name, asked->name) != 0)
        option++;
    asked->text = option->text;
    return asked->text != NULL;
}

static bool answer(unsigned request, void **data)
{
    if (request == GET_OPTION)
        return tell_default((Option *)data);
    if (request == GET_SYSTEM_FOLDER || request == GET_SAVE_FOLDER)
        *data = "no such folder";
    else if (request == LIST_OPTIONS)
        keep_defaults((Option *)data);
    else if (request == GET_LOG)
        *data = nothing;
    else
        return request == SET_PIXEL_FORMAT;
    return true;
}

static void connect(const char *setter, void *callback)
{
    ((void (*)(void *))function(setter))(callback);
}

int main(int count, char **arguments)
{
    if (count != 4)
        fail("usage", "libretro-runner CORE ROM FRAMES");
    static char image[LARGEST_ROM];
    FILE *file = fopen(arguments[2], "rb");
    if (!file)
        fail(arguments[2], "cannot open this ROM");
    struct { const char *path; void *data; size_t size; const char *meta; } game =
        {arguments[2], image, fread(image, 1, sizeof image, file), NULL};
    if (!(core = dlopen(arguments[1], RTLD_NOW)))
        fail(arguments[1], dlerror());

    connect("retro_set_environment", answer);
    connect("retro_set_audio_sample_batch", take_samples);
    connect("retro_set_audio_sample", nothing);
    connect("retro_set_video_refresh", nothing);
    connect("retro_set_input_poll", nothing);
    connect("retro_set_input_state", nothing);
    ((void (*)(void))function("retro_init"))();
    if (!((bool (*)(void *))function("retro_load_game"))(&game))
        fail(arguments[2], "the core refused this ROM");
    void (*run_frame)(void) = function("retro_run");
    for (long left = atol(arguments[3]); left > 0; left--)
        run_frame();
    return 0;
}
