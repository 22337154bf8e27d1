/* Text to a Filter, by recursive descent. */
#include "query/filter.h"

#include "base/text.h"

enum { DEEPEST = 100 };

const char *const filter_words[] = {"class",   "file",     "kind",   "signature", "root",         "text",
                                    "shallow", "retained", "native", "distance",  "leaked",       "reachable",
                                    "new",     "is",       "has",    "through",   "dominated-by", "not",
                                    "and",     "or",       NULL};

G_STATIC_ASSERT(TEST_NEW - TEST_CLASS == 12); /* the first thirteen words are the tests from TEST_CLASS on */

typedef struct {
    const char *start, *at;
    unsigned depth;
    GError **error;
} Parser;

static size_t column(const Parser *parser)
{
    size_t characters = 1;
    for (const char *at = parser->start; at < parser->at; at++)
        characters += (*at & 0xc0) != 0x80;
    return characters;
}

#define mistake(parser, ...) (error_set_at((parser)->error, column(parser), __VA_ARGS__), error_false())

static char peek(Parser *parser)
{
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    return *parser->at;
}

static bool accept(Parser *parser, const char *symbol)
{
    peek(parser);
    if (!g_str_has_prefix(parser->at, symbol))
        return false;
    parser->at += strlen(symbol);
    return true;
}

static size_t word_length(const char *text, bool dots)
{
    size_t length = 0;
    while (text[length] && !strchr(" \t\r\n()\"'/=!<>~&|,;", text[length]) && (dots || text[length] != '.'))
        length++;
    return length;
}

static bool accept_word(Parser *parser, const char *word)
{
    peek(parser);
    return word_length(parser->at, true) == strlen(word) && accept(parser, word);
}

/* Text up to the closing delimiter. A backslash protects the delimiter, and in a string itself too. */
static char *read_delimited(Parser *parser)
{
    char delimiter = *parser->at;
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = parser->at + 1; *at; at++) {
        if (*at == delimiter) {
            parser->at = at + 1;
            return g_string_free(g_steal_pointer(&text), false);
        }
        if (*at == '\\' && (at[1] == delimiter || at[1] == '\\')) {
            at++;
            /* A regular expression undoes its own double backslashes. */
            if (*at == '\\' && delimiter == '/')
                g_string_append_c(text, '\\');
        }
        g_string_append_c(text, *at);
    }
    mistake(parser, "this %c is never closed", delimiter);
    return NULL;
}

static char *read_name(Parser *parser, bool dots, const char *what)
{
    if (*parser->at == '"' || *parser->at == '\'')
        return read_delimited(parser);
    size_t length = word_length(parser->at, dots);
    if (length == 0) {
        mistake(parser, "expected %s", what);
        return NULL;
    }
    parser->at += length;
    return g_strndup(parser->at - length, length);
}

/* In a regular expression as it was typed, each slash took two columns. */
static int slashes_before(const char *pattern, size_t column)
{
    int slashes = 0;
    for (const char *at = pattern; *at && column > 1; at++) {
        slashes += *at == '/';
        column -= (at[1] & 0xc0) != 0x80;
    }
    return slashes;
}

static bool read_pattern(Parser *parser, Filter *filter)
{
    bool regular = peek(parser) == '/';
    size_t start = column(parser);
    filter->comparison = MATCHES;
    filter->text = regular ? read_delimited(parser) : read_name(parser, true, "a name or a /pattern/");
    filter->pattern = filter->text ? pattern_new(filter->text, regular, parser->error) : NULL;
    /* The error's code is its column, which so far counts from the start of the pattern. */
    if (filter->text && !filter->pattern && parser->error)
        (*parser->error)->code +=
            (int)start + (regular ? slashes_before(filter->text, error_column(*parser->error)) : 0);
    return filter->pattern != NULL;
}

static bool accept_comparison(Parser *parser, Comparison *comparison)
{
    static const struct {
        const char *symbol;
        Comparison comparison;
    } symbols[] = {{"==", EQUAL}, {"!=", UNEQUAL}, {"<=", LESS_OR_EQUAL}, {">=", GREATER_OR_EQUAL},
                   {"<", LESS},   {">", GREATER},  {"~", MATCHES},        {"=", EQUAL}};
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        if (accept(parser, symbols[i].symbol)) {
            *comparison = symbols[i].comparison;
            return true;
        }
    }
    return false;
}

static bool read_number(Parser *parser, Filter *filter)
{
    double number;
    peek(parser);
    const char *end = text_parse_size(parser->at, &number);
    if (!end || word_length(end, true))
        return mistake(parser, "expected a number, such as 3 or 1.5M");
    /* Whole numbers stay exact, since a long has more digits than a double. */
    char *integer_end;
    errno = 0;
    int64_t integer = g_ascii_strtoll(parser->at, &integer_end, 10);
    filter->value = integer_end == end && errno == 0 ? value_integer(integer) : value_real(number);
    parser->at = end;
    return true;
}

static bool read_text(Parser *parser, Filter *filter)
{
    if (filter->comparison == MATCHES)
        return read_pattern(parser, filter);
    if (filter->comparison > MATCHES)
        return mistake(parser, "text can be compared only by ==, != or ~");
    peek(parser);
    return (filter->text = read_name(parser, true, "a name or a \"text\"")) != NULL;
}

static bool read_value(Parser *parser, Filter *filter)
{
    static const char *const constants[] = {"true", "false", "null", "undefined", NULL};
    static const Value values[] = {{.kind = VALUE_BOOLEAN, .boolean = true},
                                   {.kind = VALUE_BOOLEAN},
                                   {.kind = VALUE_NULL},
                                   {.kind = VALUE_UNDEFINED}};
    char first = peek(parser);
    if (filter->comparison == MATCHES || first == '"' || first == '\'')
        return read_text(parser, filter);
    if (filter->comparison > MATCHES || g_ascii_isdigit(first) || first == '-')
        return read_number(parser, filter);
    for (size_t i = 0; constants[i]; i++) {
        if (accept_word(parser, constants[i])) {
            filter->value = values[i];
            return true;
        }
    }
    g_autofree char *word = g_strndup(parser->at, word_length(parser->at, true));
    const char *nearest = text_nearest(word, constants);
    return nearest ? mistake(parser, "unknown value '%s'; did you mean '%s'?", word, nearest)
                   : mistake(parser, "expected true, false, null, undefined, a number or a \"text\"");
}

static bool read_path(Parser *parser, Filter *filter)
{
    filter->path = g_ptr_array_new_with_free_func(g_free);
    if (peek(parser) != '.')
        return mistake(parser, "expected a property, such as .name");
    while (*parser->at == '.') {
        parser->at++;
        char *name = read_name(parser, false, "a property's name");
        if (!name)
            return false;
        g_ptr_array_add(filter->path, name);
    }
    return true;
}

const char *filter_parse_id(const char *text, uint64_t *id)
{
    char *end;
    if (!g_ascii_isdigit(*text))
        return NULL;
    *id = g_ascii_strtoull(text, &end, g_ascii_strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return end;
}

static bool read_id(Parser *parser, Filter *filter)
{
    const char *end =
        accept(parser, "(") && accept(parser, "@") ? filter_parse_id(parser->at, &filter->id) : NULL;
    if (end)
        parser->at = end;
    return (end && accept(parser, ")")) || mistake(parser, "expected dominated-by(@ID)");
}

static Filter *parse_list(Parser *parser, Test test);

static bool add_part(Filter *filter, Filter *part)
{
    if (!filter->parts)
        filter->parts = g_ptr_array_new_with_free_func((GDestroyNotify)filter_free);
    if (part)
        g_ptr_array_add(filter->parts, part);
    return part != NULL;
}

static bool unexpected(Parser *parser, const char *wanted)
{
    static const char *const joining[] = {"and", "or", NULL};
    g_autofree char *word = g_strndup(parser->at, word_length(parser->at, true));
    const char *nearest = *word ? text_nearest(word, joining) : NULL;
    return nearest ? mistake(parser, "unknown word '%s'; did you mean '%s'?", word, nearest)
                   : mistake(parser, "expected 'and', 'or' or %s", wanted);
}

static bool read_parenthesised(Parser *parser, Filter *filter)
{
    if (!accept(parser, "("))
        return mistake(parser, "expected '('");
    return add_part(filter, parse_list(parser, TEST_OR)) &&
           (accept(parser, ")") || unexpected(parser, "')'"));
}

/* Whether 'and', 'or' or the end of the text comes next. Reads nothing. */
static bool between_tests(Parser ahead)
{
    return !peek(&ahead) || accept_word(&ahead, "and") || accept_word(&ahead, "or");
}

/* A word that is not the language's is part of a class's name, unless what follows shows it to be a slip. */
static bool read_class_part(Parser *parser, Filter *filter)
{
    if (between_tests(*parser))
        return mistake(parser, "expected a test, such as a class's name");
    const char *start = parser->at;
    filter->test = TEST_CLASS;
    if (!read_pattern(parser, filter))
        return false;
    Parser ahead = *parser;
    Comparison comparison;
    bool compared = accept_comparison(&ahead, &comparison);
    bool ends = !compared && (between_tests(ahead) || peek(&ahead) == ')');
    const char *nearest = ends || !g_ascii_isalpha(*start) ? NULL : text_nearest(filter->text, filter_words);
    if (!compared && !nearest)
        return true;
    parser->at = start;
    return nearest
               ? mistake(parser, "unknown word '%s'; did you mean '%s'?", filter->text, nearest)
               : mistake(parser, "unknown word '%s'; a property is written .%s", filter->text, filter->text);
}

static bool read_attribute(Parser *parser, Filter *filter)
{
    if (filter->test >= TEST_LEAKED)
        return true;
    if (!accept_comparison(parser, &filter->comparison))
        return mistake(parser, "expected a comparison, such as == or >");
    if (filter->test == TEST_PROPERTY)
        return read_value(parser, filter);
    if (filter->test < TEST_SHALLOW)
        return read_text(parser, filter);
    return filter->comparison == MATCHES ? mistake(parser, "a number cannot be matched by ~")
                                         : read_number(parser, filter);
}

static Filter *parse_test(Parser *parser);

/* Tells a test by how it starts, and moves past its word if it has one. False for a part of a class's name.
 */
static bool accept_test(Parser *parser, Test *test)
{
    static const struct {
        const char *word;
        Test test;
    } others[] = {{"not", TEST_NOT},
                  {"through", TEST_THROUGH},
                  {"dominated-by", TEST_DOMINATED_BY},
                  {"has", TEST_HAS},
                  {"is", TEST_IS}};
    for (*test = TEST_CLASS; *test <= TEST_NEW; ++*test)
        if (accept_word(parser, filter_words[*test - TEST_CLASS]))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        *test = others[i].test;
        if (accept_word(parser, others[i].word))
            return true;
    }
    if (accept(parser, "@"))
        *test = TEST_PREDICATE;
    else if (*parser->at == '(')
        *test = TEST_AND;
    else if (*parser->at == '.')
        *test = TEST_PROPERTY;
    else
        return false;
    return true;
}

static bool read_test(Parser *parser, Filter *filter)
{
    if (!accept_test(parser, &filter->test))
        return read_class_part(parser, filter);
    switch (filter->test) {
    case TEST_NOT:
        return add_part(filter, parse_test(parser));
    case TEST_AND:
    case TEST_THROUGH:
        return read_parenthesised(parser, filter);
    case TEST_DOMINATED_BY:
        return read_id(parser, filter);
    case TEST_HAS:
        return read_path(parser, filter);
    case TEST_PROPERTY:
        return read_path(parser, filter) && read_attribute(parser, filter);
    case TEST_IS:
    case TEST_PREDICATE:
        peek(parser);
        return (filter->text = read_name(parser, true, "a name")) != NULL;
    default:
        return read_attribute(parser, filter);
    }
}

static Filter *new_filter(Parser *parser, Test test)
{
    peek(parser);
    Filter *filter = g_new0(Filter, 1);
    filter->test = test;
    filter->column = column(parser);
    return filter;
}

/* A list of one is that one. */
static Filter *unwrapped(Filter *filter)
{
    if (filter->test > TEST_OR || filter->parts->len > 1)
        return filter;
    Filter *only = g_ptr_array_steal_index(filter->parts, 0);
    filter_free(filter);
    return only;
}

static Filter *parse_test(Parser *parser)
{
    g_autoptr(Filter) filter = new_filter(parser, TEST_AND);
    bool read = ++parser->depth <= DEEPEST ? read_test(parser, filter)
                                           : mistake(parser, "nested past the limit of %d", DEEPEST);
    parser->depth--;
    return read ? unwrapped(g_steal_pointer(&filter)) : NULL;
}

static Filter *parse_list(Parser *parser, Test test)
{
    g_autoptr(Filter) list = new_filter(parser, test);
    do {
        if (!add_part(list, test == TEST_OR ? parse_list(parser, TEST_AND) : parse_test(parser)))
            return NULL;
    } while (accept_word(parser, test == TEST_OR ? "or" : "and"));
    return unwrapped(g_steal_pointer(&list));
}

Filter *filter_parse(const char *text, GError **error)
{
    Parser parser = {text, text, 0, error};
    g_autoptr(Filter) filter = parse_list(&parser, TEST_OR);
    if (filter && peek(&parser) && !unexpected(&parser, "the end"))
        return NULL;
    return g_steal_pointer(&filter);
}

void filter_free(Filter *filter)
{
    if (!filter)
        return;
    g_clear_pointer(&filter->parts, g_ptr_array_unref);
    g_clear_pointer(&filter->path, g_ptr_array_unref);
    pattern_free(filter->pattern);
    g_free(filter->text);
    g_free(filter);
}

const Filter *filter_find(const Filter *filter, Test test)
{
    const Filter *found = filter->test == test ? filter : NULL;
    for (size_t i = 0; !found && filter->parts && i < filter->parts->len; i++)
        found = filter_find(filter->parts->pdata[i], test);
    return found;
}
