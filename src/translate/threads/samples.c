// Sampled call stacks, as calling contexts.
#include "translate/definitions.h"
#include "translate/symbols.h"
#include "translate/threads/parts.h"

enum { NANO = -9 };

void samples_take_source(struct translator *translator, const struct record *record)
{
    struct threads *threads = translator->threads;
    const char *counter = record_text(record, sizeof(struct sample_source_record));
    threads->sample_source = definition_next(translator, DEFINITION_INTERRUPT_GENERATOR);
    threads->has_sample_source = true;
    OTF2_GlobalDefWriter_WriteInterruptGenerator(
        translator->writer, threads->sample_source,
        define_string(translator, *counter ? counter : "processor time"),
        *counter ? OTF2_INTERRUPT_GENERATOR_MODE_COUNT : OTF2_INTERRUPT_GENERATOR_MODE_TIME,
        OTF2_BASE_DECIMAL, *counter ? 0 : NANO, first_word(record));
}

void samples_take(struct location *location, const struct record *record)
{
    struct translator *translator = location->translator;
    struct location_threads *threads = location->threads;
    if (!translator->threads->has_sample_source || translator->paused || !record->words ||
        record->words > SAMPLE_FRAMES_MAX)
        return;
    OTF2_CallingContextRef context = OTF2_UNDEFINED_CALLING_CONTEXT;
    uint32_t unchanged = 0;
    for (uint32_t depth = 0; depth < record->words; depth++) {
        const struct code_place *place =
            symbols_locate(translator, record->payload[record->words - 1 - depth]);
        context =
            define_calling_context(translator, place->function, place->file, place->line, context);
        if (depth < threads->last_sample.count && threads->last_sample.items[depth] == context) {
            unchanged++;
        } else {
            threads->last_sample.count = depth;
            ARRAY_ADD(threads->last_sample, context);
        }
    }
    threads->last_sample.count = record->words;
    // One more than the frames that are taken to be new: those that the last sample did not have.
    OTF2_EvtWriter_CallingContextSample(
        location->writer, NULL, location_time(location, record->time), context,
        record->words - unchanged + 1, translator->threads->sample_source);
}
