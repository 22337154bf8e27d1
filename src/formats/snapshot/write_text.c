#include "formats/snapshot/write_text.h"

#include <pthread.h>

uint32_t four_digits[10000];

static void fill_digits(void)
{
    for (uint32_t n = 0; n < G_N_ELEMENTS(four_digits); n++)
        four_digits[n] = n / 1000 | n / 100 % 10 << 8 | n / 10 % 10 << 16 | n % 10 << 24;
}

char *put_long_number(char *at, uint64_t number)
{
    char digits[NUMBER_ROOM], *end = digits + sizeof digits, *first = end;
    for (; number; number /= 10)
        *--first = (char)('0' + number % 10);
    return mempcpy(at, first, (size_t)(end - first));
}

void put_record(GString *out, const uint64_t *numbers, size_t count)
{
    char *at = record_begin(out, count + 1);
    for (size_t i = 0; i < count; i++)
        at = put_number(at, numbers[i]);
    *at++ = '\n';
    record_end(out, at);
}

void put_string(GString *out, const char *text)
{
    g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    g_string_append(out, ",\n\"");
    for (const char *at = mended ? mended : text; *at; at++) {
        if ((uint8_t)*at < ' ') {
            g_string_append_printf(out, "\\u%04x", *at);
            continue;
        }
        if (*at == '"' || *at == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
    g_string_append_c(out, '"');
}

void output_init(Output *output, Draft *draft, Task *task)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_digits);
    *output = (Output){draft, task, NULL};
}

static void output_bytes(Output *output, const char *bytes, size_t size)
{
    if (!output->error)
        draft_write(output->draft, bytes, size, &output->error);
}

void output_text(Output *output, const char *text)
{
    output_bytes(output, text, strlen(text));
}

typedef struct {
    Output *output;
    PieceFunction *function;
    void *context;

    /* Buffers, which cost page faults when new. ThreadSanitizer cannot see the lock of a GAsyncQueue. */
    GPtrArray *spare;
    pthread_mutex_t spare_lock;

    pthread_mutex_t lock;
    pthread_cond_t turn;
    size_t next;
    bool started;
} Array;

static GString *take_buffer(Array *array)
{
    pthread_mutex_lock(&array->spare_lock);
    GString *buffer = array->spare->len ? g_ptr_array_steal_index(array->spare, array->spare->len - 1) : NULL;
    pthread_mutex_unlock(&array->spare_lock);
    return buffer ? g_string_truncate(buffer, 0) : g_string_new(NULL);
}

static void return_buffer(Array *array, GString *buffer)
{
    pthread_mutex_lock(&array->spare_lock);
    g_ptr_array_add(array->spare, buffer);
    pthread_mutex_unlock(&array->spare_lock);
}

static void write_piece(void *context, size_t piece, size_t end)
{
    Array *array = context;
    GString *out = take_buffer(array);
    array->function(array->context, piece, out);
    pthread_mutex_lock(&array->lock);
    while (array->next != piece)
        pthread_cond_wait(&array->turn, &array->lock);
    size_t first_comma = !array->started && out->len;
    output_bytes(array->output, out->str + first_comma, out->len - first_comma);
    array->started |= out->len > 0;
    array->next = end;
    pthread_cond_broadcast(&array->turn);
    pthread_mutex_unlock(&array->lock);
    return_buffer(array, out);
}

static void free_buffer(void *buffer)
{
    g_string_free(buffer, true);
}

void output_array(Output *output, const char *key, size_t pieces, PieceFunction *function, void *context)
{
    g_autoptr(GPtrArray) spare = g_ptr_array_new_with_free_func(free_buffer);
    g_autofree char *opening = g_strdup_printf(",\n\"%s\":[", key);
    Array array = {output,
                   function,
                   context,
                   spare,
                   PTHREAD_MUTEX_INITIALIZER,
                   PTHREAD_MUTEX_INITIALIZER,
                   PTHREAD_COND_INITIALIZER};
    output_text(output, opening);
    task_for(output->task, output->error ? 0 : pieces, 1, write_piece, &array);
    output_text(output, "]");
}
