// The API for language models. These functions are in libtenon-generate, which inference does not
// need. Since 1.1.
//
// A `path` names a Hugging Face ONNX folder, an ONNX Runtime GenAI folder, a model file inside one,
// or a GGUF file. Handles follow the rules of tenon.h. All text is UTF-8, and may contain NUL.
#ifndef TENON_GENERATE_H
#define TENON_GENERATE_H

#include <tenon/tenon.h>

typedef struct tenon_tokenizer tenon_tokenizer;
typedef struct tenon_generator tenon_generator;

typedef struct tenon_text {
  uint32_t struct_size;
  const char* data;
  uint64_t size;
} tenon_text;

typedef struct tenon_token_ids {
  uint32_t struct_size;
  const int32_t* data;
  uint64_t count;
} tenon_token_ids;

// These receive a result in one call, and copy it. Any status but TENON_OK fails the call that
// wrote the result. [calling-thread]
typedef struct tenon_text_sink {
  uint32_t struct_size;
  void* self;
  tenon_status (*write)(void* self, const tenon_text* text);
} tenon_text_sink;

typedef struct tenon_token_sink {
  uint32_t struct_size;
  void* self;
  tenon_status (*write)(void* self, const tenon_token_ids* ids);
} tenon_token_sink;

// Loads a model's tokenizer and chat template. `path` may also be a tokenizer.json. A tokenizer
// that would not give exactly Hugging Face's ids is refused with TENON_UNSUPPORTED. [any-thread]
TENON_EXPORT tenon_status tenon_tokenizer_load(tenon_runtime* runtime, const char* path,
                                               tenon_tokenizer** out, const tenon_sink* errors);
TENON_EXPORT void tenon_tokenizer_release(tenon_tokenizer* tokenizer);

// Special tokens that are spelt out in the text become their ids, so use a chat for text that you
// do not trust. If `add_special_tokens` is nonzero, BOS and the like are added as the tokenizer
// says. [any-thread]
TENON_EXPORT tenon_status tenon_tokenizer_encode(const tenon_tokenizer* tokenizer,
                                                 const tenon_text* text,
                                                 uint32_t add_special_tokens,
                                                 const tenon_token_sink* out,
                                                 const tenon_sink* errors);

// Bytes that are not UTF-8 become U+FFFD, and an id with no token gives nothing. [any-thread]
TENON_EXPORT tenon_status tenon_tokenizer_decode(const tenon_tokenizer* tokenizer,
                                                 const tenon_token_ids* ids,
                                                 uint32_t keep_special_tokens,
                                                 const tenon_text_sink* out,
                                                 const tenon_sink* errors);

typedef struct tenon_chat_message {
  uint32_t struct_size;
  const char* role;  // Such as "system", "user" or "assistant".
  const tenon_text* content;
} tenon_chat_message;

typedef struct tenon_chat {
  uint32_t struct_size;
  uint32_t message_count;
  const tenon_chat_message* const* messages;
  // A JSON object of further variables for the template, such as {"enable_thinking": false}. May be
  // NULL. `add_generation_prompt` is true unless it is set here.
  const char* variables;
} tenon_chat;

// Applies the chat template and encodes the result. Only the template's own text can become a
// control token: that of the messages and the variables never does. [any-thread]
TENON_EXPORT tenon_status tenon_tokenizer_encode_chat(const tenon_tokenizer* tokenizer,
                                                      const tenon_chat* chat,
                                                      const tenon_token_sink* out,
                                                      const tenon_sink* errors);
// Gives the same prompt as text, for display. [any-thread]
TENON_EXPORT tenon_status tenon_tokenizer_render_chat(const tenon_tokenizer* tokenizer,
                                                      const tenon_chat* chat,
                                                      const tenon_text_sink* out,
                                                      const tenon_sink* errors);

typedef struct tenon_generator_options {
  uint32_t struct_size;
  // May be NULL. It must not set shapes, feeds, a cache or device ports.
  const tenon_session_options* session;
  // The most tokens that the model reads: a prompt, and its continuation but for the last token. 0:
  // the model's own limit, which this cannot exceed.
  uint64_t context_length;
  // How many positions the cache has at first. 0: 4,096. A longer sequence gets a new session with
  // a larger cache, and is computed again.
  uint64_t capacity;
} tenon_generator_options;

// Loads a model and creates its session. In a folder of several models, it takes the smallest that
// the backends accept. `options` may be NULL. [any-thread]
//
// The other calls on a generator are [one-at-a-time], unless they say otherwise.
TENON_EXPORT tenon_status tenon_generator_create(tenon_runtime* runtime, const char* path,
                                                 const tenon_generator_options* options,
                                                 tenon_generator** out, const tenon_sink* errors);
TENON_EXPORT void tenon_generator_release(tenon_generator* generator);

// Gives a new handle to the model's tokenizer, or the reason that it has none. Without one, a
// generator still works on ids, and its text is empty. [any-thread]
TENON_EXPORT tenon_status tenon_generator_tokenizer(const tenon_generator* generator,
                                                    tenon_tokenizer** out,
                                                    const tenon_sink* errors);

// Writes a JSON object to `report`: the `model` file that runs, the `model_count` of its folder,
// the smaller ones that were `refused` and why, the other `files` that were read, the
// `context_length`, the `vocabulary_size`, the `stop_tokens`, and the kind of `cache`.
TENON_EXPORT tenon_status tenon_generator_describe(const tenon_generator* generator,
                                                   const tenon_sink* report,
                                                   const tenon_sink* errors);

// How to continue a prompt. The steps of sampling are applied in the order of the fields, as
// Hugging Face applies them. With every field 0, decoding is greedy.
typedef struct tenon_generation_options {
  uint32_t struct_size;
  uint32_t ignore_stop_tokens;
  uint64_t max_tokens;  // 0: until the context is full.
  // Divides the positive logits of the tokens so far, and multiplies the negative ones. 0 or 1:
  // off.
  double repetition_penalty;
  double temperature;  // 0: take the most likely token.
  uint64_t top_k;      // Keeps this many tokens. 0: all.
  double top_p;        // Keeps the fewest tokens that have this probability. 0 or 1: all.
  uint64_t seed;
  // Nonzero: the text starts anew, as a chat's reply does, and does not continue the prompt's. It
  // then lacks the space that SentencePiece puts before a first word.
  uint64_t starts_text;
} tenon_generation_options;

// Sets the prompt, and ends any earlier generation. The part that it shares with the previous
// prompt and continuation is not computed again. A prompt that is empty or longer than the context
// gives TENON_INVALID. `options` may be NULL.
TENON_EXPORT tenon_status tenon_generator_start(tenon_generator* generator,
                                                const tenon_token_ids* prompt,
                                                const tenon_generation_options* options,
                                                const tenon_sink* errors);

typedef uint32_t tenon_finish_reason;
enum {
  TENON_NOT_FINISHED = 0,
  TENON_FINISHED_AT_STOP_TOKEN = 1,
  TENON_FINISHED_AT_MAX_TOKENS = 2,
  TENON_FINISHED_AT_CONTEXT_END = 3,
};

typedef struct tenon_generated_token {
  uint32_t struct_size;
  int32_t id;
  // The whole characters that this token completes, followed by a NUL. Special tokens and stop
  // tokens have none.
  const tenon_text* text;
  uint64_t computed_tokens;    // How many tokens the model was run on to give this one.
  tenon_finish_reason finish;  // Nonzero for the last token.
} tenon_generated_token;

// Generates one token; the first call also computes the prompt. `*out` is valid until the next call
// on the generator. A call that failed may be repeated.
TENON_EXPORT tenon_status tenon_generator_next(tenon_generator* generator,
                                               const tenon_generated_token** out,
                                               const tenon_sink* errors);

// Writes `ids->count - 1` values to `out`: the natural logarithm of the probability of each token
// but the first, given those before it. Ends any generation.
TENON_EXPORT tenon_status tenon_generator_score(tenon_generator* generator,
                                                const tenon_token_ids* ids, float* out,
                                                const tenon_sink* errors);

// Ends any generation, and empties the cache. Accepts NULL.
TENON_EXPORT void tenon_generator_reset(tenon_generator* generator);

// Asks the current call of `next` or `score` to stop with TENON_CANCELLED. Does nothing if there is
// none. Accepts NULL. [any-thread]
TENON_EXPORT void tenon_generator_cancel(tenon_generator* generator);

// The session's inputs and outputs. The result is valid until the next call on the generator.
TENON_EXPORT const tenon_signature* tenon_generator_signature(const tenon_generator* generator);

// Plans the decoding of one token, and reports as tenon_explain does.
TENON_EXPORT tenon_status tenon_generator_explain(tenon_generator* generator,
                                                  const tenon_sink* report,
                                                  const tenon_sink* errors);

// Reports the kernels of later runs; see tenon_bindings_set_observer.
TENON_EXPORT tenon_status tenon_generator_set_observer(tenon_generator* generator,
                                                       const tenon_observer* observer,
                                                       const tenon_sink* errors);

#endif
