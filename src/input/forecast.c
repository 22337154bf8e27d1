/* The rate is taken a stretch at a time. Ordinary content is expected to go on at the lowest rate yet. A run,
 * such as of zeros, packs hundreds of times better, but a sound dump may well open with one. So its rate is
 * applied only to those packed bytes further on that are the same as its own. */
#include "input/forecast.h"

enum { STRETCH = 8 << 20, RUN_RATE = 100 };

/* Ordinary content is never expected to pack better. Beside its dumps, an archive may hold anything. */
enum { TOP_RATE_OF_DUMP = 32, TOP_RATE_OF_ARCHIVE = 8 };

enum { LEARNT_STRETCHES = 64, LEARNT_BYTES = 2048 };

/* Past its first bytes, a survey goes on while the run makes up one part in so many of what it has seen. */
enum { SHORTEST_SURVEY = 256 << 10, LONGEST_SURVEY = 96 << 20, RUN_ONE_IN = 10, SURVEY_STRIDE = 61 };

void forecast_clear(Forecast *forecast)
{
    g_clear_pointer(&forecast->run_words, g_hash_table_unref);
}

static void *word_at(Bytes bytes, size_t at)
{
    return GSIZE_TO_POINTER(bytes_le64(bytes, at));
}

static uint64_t bytes_left(const Stream *source, uint64_t position)
{
    return source->claimed_size - MIN(position, source->claimed_size);
}

/* From the last stretch. It lies between two of much the same rate, so it is of the run. */
static void learn_run(Forecast *forecast, const Stream *source)
{
    size_t size = MIN(forecast->last.end - forecast->last.begin, LEARNT_BYTES);
    Bytes packed = stream_look_back(source, forecast->last.end - size);
    if (!forecast->run_words)
        forecast->run_words = g_hash_table_new(NULL, NULL);
    for (size_t at = 0; at < size && at + sizeof(uint64_t) <= packed.size; at++)
        g_hash_table_add(forecast->run_words, word_at(packed, at));
}

/* Whether the run takes more than `length` of the packed bytes from that position on. */
static bool recurs_for(const Forecast *forecast, Stream *source, uint64_t position, uint64_t length)
{
    uint64_t seen = 0, run = 0;
    for (Bytes packed; run <= length && seen < CLAMP(run * RUN_ONE_IN, SHORTEST_SURVEY, LONGEST_SURVEY) &&
                       (packed = stream_look_ahead(source, position + seen)).size;
         seen += packed.size)
        for (size_t at = 0; at + sizeof(uint64_t) <= packed.size; at += SURVEY_STRIDE)
            run += g_hash_table_contains(forecast->run_words, word_at(packed, at)) ? SURVEY_STRIDE : 0;
    if (seen >= LONGEST_SURVEY)
        run += bytes_left(source, position + seen) / seen * run;
    return run > length;
}

/* One stretch is too little to go by, since it may be partly a run. */
static bool ordinary_exceeds(Forecast *forecast, const Stream *member, Stretch stretch, uint64_t room)
{
    double top =
        archive_format(member->archive) == ARCHIVE_FORMAT_RAW ? TOP_RATE_OF_DUMP : TOP_RATE_OF_ARCHIVE;
    forecast->lowest_rate = MIN(stretch.rate, forecast->ordinary > 0 ? forecast->lowest_rate : top);
    return ++forecast->ordinary >= 2 &&
           (double)bytes_left(member->outer, stretch.end) * forecast->lowest_rate > (double)room;
}

static bool run_exceeds(Forecast *forecast, Stream *source, Stretch stretch, uint64_t room)
{
    double rate = MIN(stretch.rate, forecast->last.rate);
    if (rate <= RUN_RATE || MAX(stretch.rate, forecast->last.rate) > 2 * rate) {
        forecast->steady = 0;
        forecast_clear(forecast);
        return false;
    }
    if (++forecast->steady < 2 || forecast->steady > LEARNT_STRETCHES)
        return false;
    learn_run(forecast, source);
    return recurs_for(forecast, source, stretch.end, (uint64_t)((double)room / rate));
}

bool forecast_exceeds(Forecast *forecast, const Stream *member, size_t bytes, uint64_t room)
{
    forecast->unpacked += bytes;
    Stretch stretch = {forecast->last.end, (uint64_t)archive_filter_bytes(member->archive, -1)};
    if (forecast->unpacked < STRETCH || stretch.end <= stretch.begin)
        return false;
    stretch.rate = (double)forecast->unpacked / (double)(stretch.end - stretch.begin);
    bool exceeds = run_exceeds(forecast, member->outer, stretch, room) ||
                   (stretch.rate <= RUN_RATE && ordinary_exceeds(forecast, member, stretch, room));
    forecast->last = stretch;
    forecast->unpacked = 0;
    return exceeds;
}
