#include "query/pattern.h"

#include <stdatomic.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MOST_STEPS = 1000000 };

struct Pattern {
    pcre2_code *code;
    pcre2_match_context *limits;
    atomic_bool gave_up;
};

static GPrivate match_data = G_PRIVATE_INIT((GDestroyNotify)pcre2_match_data_free);

static bool has_capital(const char *text, bool regular)
{
    for (const char *at = text; *at; at++) {
        if (regular && *at == '\\' && at[1])
            at++;
        else if (g_ascii_isupper(*at))
            return true;
    }
    return false;
}

Pattern *pattern_new(const char *text, bool regular, GError **error)
{
    uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | (regular ? 0 : PCRE2_LITERAL) |
                       (has_capital(text, regular) ? 0 : PCRE2_CASELESS);
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(problem, message, sizeof message);
        error_set_at(error, (size_t)g_utf8_strlen(text, (gssize)offset) + 1, "bad pattern: %s", message);
        return NULL;
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    Pattern *pattern = g_new0(Pattern, 1);
    pattern->code = code;
    pattern->limits = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(pattern->limits, MOST_STEPS);
    return pattern;
}

void pattern_free(Pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_code_free(pattern->code);
    pcre2_match_context_free(pattern->limits);
    g_free(pattern);
}

bool pattern_matches(Pattern *pattern, const char *text)
{
    if (pattern->gave_up)
        return false;
    if (!g_private_get(&match_data))
        g_private_set(&match_data, pcre2_match_data_create(1, NULL));
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0,
                             g_private_get(&match_data), pattern->limits);
    if (result < PCRE2_ERROR_NOMATCH)
        pattern->gave_up = true;
    return result >= 0;
}

bool pattern_check(const Pattern *pattern, GError **error)
{
    return !pattern->gave_up || failure(error, "the pattern takes too much work to match; simplify it");
}
