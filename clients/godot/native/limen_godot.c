/* The GDExtension: one class, LimenNative, which hands JSON to the C library and back.
 * Each method takes strings and gives {"code": a gRPC code, "text": the reply or the error}. */
#include <stdlib.h>
#include <string.h>

#include "gdextension_interface.h"
#include "limen.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

/* Room for Godot's opaque types. A Variant has 24 bytes, or 40 in a build with doubles. */
typedef struct { uint64_t opaque[5]; } Variant;
typedef struct { void *opaque; } String;
typedef struct { void *opaque; } StringName;

typedef struct {
    LimenEngine *engine;
    LimenSession *session;
} Native;

typedef struct {
    const char *name;
    int argument_count;
    int32_t (*run)(Native *self, char **arguments, LimenBytes *text);
} Method;

static struct {
    GDExtensionInterfaceClassdbConstructObject2 classdb_construct_object2;
    GDExtensionInterfaceClassdbRegisterExtensionClass4 classdb_register_extension_class4;
    GDExtensionInterfaceClassdbRegisterExtensionClassMethod classdb_register_extension_class_method;
    GDExtensionInterfaceClassdbUnregisterExtensionClass classdb_unregister_extension_class;
    GDExtensionInterfaceGetVariantFromTypeConstructor get_variant_from_type_constructor;
    GDExtensionInterfaceObjectSetInstance object_set_instance;
    GDExtensionInterfaceStringNameNewWithLatin1Chars string_name_new_with_latin1_chars;
    GDExtensionInterfaceStringNewWithUtf8Chars string_new_with_utf8_chars;
    GDExtensionInterfaceStringToUtf8Chars string_to_utf8_chars;
    GDExtensionInterfaceVariantConstruct variant_construct;
    GDExtensionInterfaceVariantDestroy variant_destroy;
    GDExtensionInterfaceVariantGetPtrDestructor variant_get_ptr_destructor;
    GDExtensionInterfaceVariantSetKeyed variant_set_keyed;
    GDExtensionInterfaceVariantStringify variant_stringify;
} godot;
static GDExtensionClassLibraryPtr library;
static StringName class_name, parent_name;

static int32_t open_engine(Native *self, char **arguments, LimenBytes *text) {
    limen_engine_free(self->engine);
    self->engine = NULL;
    return limen_engine_new(arguments[0], &self->engine, text);
}

static int32_t open_session(Native *self, char **arguments, LimenBytes *text) {
    limen_session_free(self->session);
    self->session = NULL;
    return limen_session_new(self->engine, arguments[0], &self->session, text);
}

static int32_t call_engine(Native *self, char **arguments, LimenBytes *text) {
    const uint8_t *request = (const uint8_t *)arguments[1];
    return limen_engine_call(self->engine, arguments[0], LIMEN_JSON, request, strlen(arguments[1]), text);
}

static int32_t call_session(Native *self, char **arguments, LimenBytes *text) {
    const uint8_t *request = (const uint8_t *)arguments[1];
    return limen_session_call(self->session, arguments[0], LIMEN_JSON, request, strlen(arguments[1]), text);
}

static Method methods[] = {
    {"open_engine", 1, open_engine},
    {"open_session", 1, open_session},
    {"call_engine", 2, call_engine},
    {"call_session", 2, call_session},
};

static void destroy(GDExtensionVariantType type, void *value) { godot.variant_get_ptr_destructor(type)(value); }

static char *new_utf8(GDExtensionConstVariantPtr variant) {
    String string = {0};
    godot.variant_stringify(variant, &string);
    GDExtensionInt size = godot.string_to_utf8_chars(&string, NULL, 0);
    char *text = calloc((size_t)size + 1, 1);
    if (text) godot.string_to_utf8_chars(&string, text, size);
    destroy(GDEXTENSION_VARIANT_TYPE_STRING, &string);
    return text;
}

static Variant new_variant(const char *text) {
    String string;
    Variant variant;
    godot.string_new_with_utf8_chars(&string, text);
    godot.get_variant_from_type_constructor(GDEXTENSION_VARIANT_TYPE_STRING)(&variant, &string);
    destroy(GDEXTENSION_VARIANT_TYPE_STRING, &string);
    return variant;
}

/* It takes the value over. */
static void put(GDExtensionVariantPtr dictionary, const char *name, Variant value) {
    Variant key = new_variant(name);
    GDExtensionBool is_valid;
    godot.variant_set_keyed(dictionary, &key, &value, &is_valid);
    godot.variant_destroy(&key);
    godot.variant_destroy(&value);
}

static void call(void *userdata, GDExtensionClassInstancePtr self, const GDExtensionConstVariantPtr *given,
                 GDExtensionInt count, GDExtensionVariantPtr result, GDExtensionCallError *error) {
    const Method *method = userdata;
    if (count != method->argument_count) {
        error->error = count < method->argument_count ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                                                      : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS;
        error->expected = method->argument_count;
        return;
    }
    char *arguments[2] = {new_utf8(given[0]), new_utf8(given[count - 1])};
    if (arguments[0] && arguments[1]) {
        LimenBytes text = {0};
        GDExtensionInt code = method->run(self, arguments, &text);
        Variant code_variant;
        godot.get_variant_from_type_constructor(GDEXTENSION_VARIANT_TYPE_INT)(&code_variant, &code);
        godot.variant_construct(GDEXTENSION_VARIANT_TYPE_DICTIONARY, result, NULL, 0, error);
        put(result, "code", code_variant);
        put(result, "text", new_variant(text.data ? (const char *)text.data : ""));
        limen_bytes_free(&text);
    } else {
        error->error = GDEXTENSION_CALL_ERROR_INVALID_METHOD;
    }
    free(arguments[0]);
    free(arguments[1]);
}

static GDExtensionObjectPtr create_instance(void *userdata, GDExtensionBool notifies) {
    Native *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    GDExtensionObjectPtr object = godot.classdb_construct_object2(&parent_name);
    godot.object_set_instance(object, &class_name, self);
    return object;
}

static void free_instance(void *userdata, GDExtensionClassInstancePtr instance) {
    Native *self = instance;
    limen_session_free(self->session);
    limen_engine_free(self->engine);
    free(self);
}

static void initialize(void *userdata, GDExtensionInitializationLevel level) {
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    godot.string_name_new_with_latin1_chars(&class_name, "LimenNative", 0);
    godot.string_name_new_with_latin1_chars(&parent_name, "RefCounted", 0);
    GDExtensionClassCreationInfo4 class_info = {
        .is_exposed = 1, .create_instance_func = create_instance, .free_instance_func = free_instance};
    godot.classdb_register_extension_class4(library, &class_name, &parent_name, &class_info);

    StringName name, no_name = {0};
    String no_hint = {0};
    GDExtensionPropertyInfo result = {
        .type = GDEXTENSION_VARIANT_TYPE_DICTIONARY, .name = &no_name, .class_name = &no_name, .hint_string = &no_hint};
    for (size_t n = 0; n < sizeof methods / sizeof *methods; n++) {
        godot.string_name_new_with_latin1_chars(&name, methods[n].name, 0);
        /* Godot calls a variadic method only with Variants, so one entry point serves. */
        GDExtensionClassMethodInfo info = {
            .name = &name, .method_userdata = &methods[n], .call_func = call, .has_return_value = 1,
            .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG, .return_value_info = &result};
        godot.classdb_register_extension_class_method(library, &class_name, &info);
        destroy(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &name);
    }
}

static void deinitialize(void *userdata, GDExtensionInitializationLevel level) {
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    godot.classdb_unregister_extension_class(library, &class_name);
    destroy(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &class_name);
    destroy(GDEXTENSION_VARIANT_TYPE_STRING_NAME, &parent_name);
}

EXPORTED GDExtensionBool limen_godot_init(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr own,
                                          GDExtensionInitialization *initialization) {
#define FIND(name) (godot.name = (void *)find(#name))
    library = own;
    initialization->minimum_initialization_level = GDEXTENSION_INITIALIZATION_SCENE;
    initialization->initialize = initialize;
    initialization->deinitialize = deinitialize;
    return FIND(classdb_construct_object2) && FIND(classdb_register_extension_class4) &&
           FIND(classdb_register_extension_class_method) && FIND(classdb_unregister_extension_class) &&
           FIND(get_variant_from_type_constructor) && FIND(object_set_instance) &&
           FIND(string_name_new_with_latin1_chars) && FIND(string_new_with_utf8_chars) && FIND(string_to_utf8_chars) &&
           FIND(variant_construct) && FIND(variant_destroy) && FIND(variant_get_ptr_destructor) &&
           FIND(variant_set_keyed) && FIND(variant_stringify);
}
