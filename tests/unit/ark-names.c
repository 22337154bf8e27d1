/* The grammar of the names that the Ark runtime writes. */
#include "formats/ark_names.h"
#include "support/support.h"

typedef struct {
    const char *text, *name, *file, *unit;
    uint32_t line;
    Origin origin;
} Case;

static const Case classes[] = {
    {"com.example.app/entry@1.0.0/src/main/ets/pages/Index.ts#Index(line:45)[entry]", "Index",
     "entry/src/main/ets/pages/Index.ts", "entry|entry|1.0.0|src/main/ets/pages/Index.ts", 45, ORIGIN_APP},
    {"com.example.app/@ohos/lottie@2.0.1-rc/src/a@2x/Player.js#播放(line:3)[entry]", "播放",
     "@ohos/lottie/src/a@2x/Player.js", "entry|@ohos/lottie|2.0.1-rc|src/a@2x/Player.js", 3, ORIGIN_APP},
    {"@ohos/lottie@2.0.1/Player.js#Player(line:3)[feature]", "Player", "@ohos/lottie/Player.js",
     "feature|@ohos/lottie|2.0.1|Player.js", 3, ORIGIN_APP},
    {"com.example.app/entry/src/Old.ts#(line:0)", "anonymous", "entry/src/Old.ts", "entry/src/Old.ts", 0,
     ORIGIN_APP},
    {"_GLOBAL declarative_frontend/stateMgmt.js#ViewPU(line:7)", "ViewPU",
     "declarative_frontend/stateMgmt.js", "", 7, ORIGIN_FRAMEWORK},
    {"com.example.app/entry/ets/pages/Index build(line:45)", "build", "entry/ets/pages/Index",
     "entry/ets/pages/Index", 45, ORIGIN_APP},
    {"com.example.app/entry/ets/pages/Index Index(entry/src/main/ets/pages/Index.ts45)", "Index",
     "entry/ets/pages/Index", "entry/src/main/ets/pages/Index.ts", 45, ORIGIN_APP},
    {"push", "push", "", "", 0, ORIGIN_VM},
    {"", "anonymous", "", "", 0, ORIGIN_VM},
};

static const Case modules[] = {
    {"&entry/src/main/ets/pages/Index&", "Index", "entry/src/main/ets/pages/Index", "", 0, ORIGIN_APP},
    {"&lodash.merge/index&4.6.2", "index", "lodash.merge/index", "", 0, ORIGIN_APP},
    {"com.example.app/entry/ets/store", "store", "entry/ets/store", "", 0, ORIGIN_APP},
    {"@ohos:events.emitter", "@ohos:events.emitter", "@ohos:events.emitter", "", 0, ORIGIN_FRAMEWORK},
};

static void check(const Builder *builder, const Case *expected, Class class)
{
    assert_string_equal(builder_name_text(builder, class.name), expected->name);
    assert_string_equal(builder_name_text(builder, class.file), expected->file);
    assert_string_equal(builder_name_text(builder, class.unit), expected->unit);
    assert_int_equal(class.line, expected->line);
    assert_int_equal(class.origin, expected->origin);
}

static bool parse_cases(Builder *builder, Bytes file G_GNUC_UNUSED, const LoadOptions *options G_GNUC_UNUSED,
                        Task *task G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    for (const Case *one = classes; one < classes + G_N_ELEMENTS(classes); one++) {
        size_t length = strlen(one->text);
        check(builder, one, ark_parse_name(builder, one->text, length));
        /* Any part of a name gives some name. */
        for (size_t cut = 0; cut < length; cut++) {
            assert_int_not_equal(ark_parse_name(builder, one->text, cut).name, 0);
            assert_int_not_equal(ark_parse_name(builder, one->text + cut, length - cut).name, 0);
        }
    }
    for (const Case *one = modules; one < modules + G_N_ELEMENTS(modules); one++)
        check(builder, one, ark_parse_module(builder, one->text, strlen(one->text)));
    return true;
}

static void names_of_every_release(void **state G_GNUC_UNUSED)
{
    g_autoptr(Store) store = store_new(NULL, NULL);
    assert_true(
        builder_run(&(Reader){.load = parse_cases}, (Bytes){0}, &(LoadOptions){0}, store, &(Task){0}, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_of_every_release)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
