/* The native methods of dev.propolis.tee.internal.NativeTee. Each returns as soon as it throws. */
#include <dlfcn.h>
#include <jni.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "client_library.h"

#define PACKAGE "dev/propolis/tee/internal/"

struct context {
  struct client_library library;
  TEEC_Context tee;
};

struct session {
  struct context *context;
  TEEC_Session tee;
  TEEC_SharedMemory request;
  TEEC_SharedMemory response;
};

/* Looks the class up each time: a global reference would keep its class loader alive forever. */
static void throw_failure(JNIEnv *env, const char *step, TEEC_Result result) {
  jsize length = (jsize)strlen(step);
  jbyteArray text = (*env)->NewByteArray(env, length);
  if (text == NULL) {
    return;
  }
  (*env)->SetByteArrayRegion(env, text, 0, length, (const jbyte *)step);
  if ((*env)->ExceptionCheck(env)) {
    return;
  }
  jclass type = (*env)->FindClass(env, PACKAGE "NativeFailure");
  jmethodID constructor = type ? (*env)->GetMethodID(env, type, "<init>", "([BI)V") : NULL;
  jobject failure =
      constructor ? (*env)->NewObject(env, type, constructor, text, (jint)result) : NULL;
  if (failure != NULL) {
    (*env)->Throw(env, failure);
  }
}

/* Throws, and returns false, unless the step succeeded. */
static bool succeeded(JNIEnv *env, const char *step, TEEC_Result result) {
  if (result != TEEC_SUCCESS) {
    throw_failure(env, step, result);
  }
  return result == TEEC_SUCCESS;
}

static bool arguments_hold(JNIEnv *env, bool valid) {
  if (!valid) {
    throw_failure(env, "checking the arguments", TEEC_ERROR_BAD_PARAMETERS);
  }
  return valid;
}

static void *allocate(JNIEnv *env, size_t size) {
  void *memory = calloc(1, size);
  if (memory == NULL) {
    throw_failure(env, "calloc", TEEC_ERROR_OUT_OF_MEMORY);
  }
  return memory;
}

/* A copy on the C heap, followed by a zero byte. */
static char *copy_array(JNIEnv *env, jbyteArray array) {
  jsize length = (*env)->GetArrayLength(env, array);
  char *copy = allocate(env, (size_t)length + 1);
  if (copy != NULL) {
    (*env)->GetByteArrayRegion(env, array, 0, length, (jbyte *)copy);
  }
  return copy;
}

static void *from_handle(jlong handle) {
  return (void *)(intptr_t)handle;  // NOLINT(performance-no-int-to-ptr): Java holds the pointer.
}

static bool load_library(JNIEnv *env, struct context *context, jbyteArray library) {
  char *name = copy_array(env, library);
  if (name == NULL) {
    return false;
  }
  TEEC_Result result = client_library_load(&context->library, name);
  const char *reason = result == TEEC_SUCCESS ? NULL : dlerror();
  bool loaded = succeeded(env, reason ? reason : name, result);
  free(name);
  return loaded;
}

static bool initialize(JNIEnv *env, struct context *context, jbyteArray tee_name) {
  char *name = tee_name ? copy_array(env, tee_name) : NULL;
  if (tee_name != NULL && name == NULL) {
    return false;
  }
  TEEC_Result result = context->library.initialize_context(name, &context->tee);
  free(name);
  return succeeded(env, "TEEC_InitializeContext", result);
}

static jlong open_context(JNIEnv *env, jclass type, jbyteArray library, jbyteArray tee_name) {
  (void)type;
  if (!arguments_hold(env, library != NULL)) {
    return 0;
  }
  struct context *context = allocate(env, sizeof(*context));
  if (context == NULL) {
    return 0;
  }
  if (!load_library(env, context, library) || !initialize(env, context, tee_name)) {
    client_library_unload(&context->library);
    free(context);
    return 0;
  }
  return (jlong)(intptr_t)context;
}

static void close_context(JNIEnv *env, jclass type, jlong handle) {
  (void)env;
  (void)type;
  struct context *context = from_handle(handle);
  if (context != NULL) {
    context->library.finalize_context(&context->tee);
    client_library_unload(&context->library);
    free(context);
  }
}

static bool share(JNIEnv *env, struct context *context, TEEC_SharedMemory *memory, jint size,
                  uint32_t direction) {
  *memory = (TEEC_SharedMemory){.size = (size_t)size, .flags = direction};
  TEEC_Result result = context->library.allocate_shared_memory(&context->tee, memory);
  if (result != TEEC_SUCCESS) {
    memory->buffer = NULL;
  }
  return succeeded(env, "TEEC_AllocateSharedMemory", result);
}

static void free_session(struct session *session) {
  if (session->request.buffer != NULL) {
    session->context->library.release_shared_memory(&session->request);
  }
  if (session->response.buffer != NULL) {
    session->context->library.release_shared_memory(&session->response);
  }
  free(session);
}

static TEEC_UUID to_uuid(uint64_t high, uint64_t low) {
  TEEC_UUID uuid = {.timeLow = (uint32_t)(high >> 32U),
                    .timeMid = (uint16_t)(high >> 16U),
                    .timeHiAndVersion = (uint16_t)high};
  for (unsigned i = 0; i < sizeof(uuid.clockSeqAndNode); i++) {
    uuid.clockSeqAndNode[i] = (uint8_t)(low >> (56U - 8U * i));
  }
  return uuid;
}

static bool connect_session(JNIEnv *env, struct session *session, TEEC_UUID ta,
                            jbyteArray parameter) {
  char *bytes = copy_array(env, parameter);
  if (bytes == NULL) {
    return false;
  }
  TEEC_Operation operation = {
      .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_TEMP_INPUT, TEEC_NONE, TEEC_NONE, TEEC_NONE),
      .params[0].tmpref = {bytes, (size_t)(*env)->GetArrayLength(env, parameter)}};
  uint32_t origin = 0;
  TEEC_Result result = session->context->library.open_session(
      &session->context->tee, &session->tee, &ta, TEEC_LOGIN_PUBLIC, NULL, &operation, &origin);
  free(bytes);
  return succeeded(env, "TEEC_OpenSession", result);
}

static jlong open_session(JNIEnv *env, jclass type, jlong context_handle, jlong uuid_high,
                          jlong uuid_low, jbyteArray parameter, jint buffer_bytes) {
  (void)type;
  struct context *context = from_handle(context_handle);
  if (!arguments_hold(env, context != NULL && parameter != NULL && buffer_bytes > 0)) {
    return 0;
  }
  struct session *session = allocate(env, sizeof(*session));
  if (session == NULL) {
    return 0;
  }
  session->context = context;
  if (!share(env, context, &session->request, buffer_bytes, TEEC_MEM_INPUT) ||
      !share(env, context, &session->response, buffer_bytes, TEEC_MEM_OUTPUT) ||
      !connect_session(env, session, to_uuid((uint64_t)uuid_high, (uint64_t)uuid_low), parameter)) {
    free_session(session);
    return 0;
  }
  return (jlong)(intptr_t)session;
}

static void close_session(JNIEnv *env, jclass type, jlong handle) {
  (void)env;
  (void)type;
  struct session *session = from_handle(handle);
  if (session != NULL) {
    session->context->library.close_session(&session->tee);
    free_session(session);
  }
}

/* Copies the parts, one after another, into the shared buffer. */
static bool gather(JNIEnv *env, jobjectArray parts, TEEC_SharedMemory *memory, size_t *length) {
  jsize count = (*env)->GetArrayLength(env, parts);
  for (jsize i = 0; i < count; i++) {
    jbyteArray part = (*env)->GetObjectArrayElement(env, parts, i);
    jsize size = part != NULL ? (*env)->GetArrayLength(env, part) : 0;
    if (!arguments_hold(env, part != NULL && (size_t)size <= memory->size - *length)) {
      return false;
    }
    (*env)->GetByteArrayRegion(env, part, 0, size, (jbyte *)memory->buffer + *length);
    (*env)->DeleteLocalRef(env, part);
    *length += (size_t)size;
  }
  return true;
}

static jbyteArray invoke(JNIEnv *env, jclass type, jlong handle, jint command,
                         jobjectArray request) {
  (void)type;
  struct session *session = from_handle(handle);
  size_t length = 0;
  if (!arguments_hold(env, session != NULL && request != NULL) ||
      !gather(env, request, &session->request, &length)) {
    return NULL;
  }
  TEEC_Operation operation = {
      .paramTypes = TEEC_PARAM_TYPES(TEEC_MEMREF_PARTIAL_INPUT, TEEC_MEMREF_PARTIAL_OUTPUT,
                                     TEEC_NONE, TEEC_NONE),
      .params[0].memref = {.parent = &session->request, .size = length},
      .params[1].memref = {.parent = &session->response, .size = session->response.size}};
  uint32_t origin = 0;
  TEEC_Result result = session->context->library.invoke_command(&session->tee, (uint32_t)command,
                                                                &operation, &origin);
  /* The size comes from the TA, which may report more than it was given. */
  size_t written = operation.params[1].memref.size;
  if (result == TEEC_SUCCESS && written > session->response.size) {
    result = TEEC_ERROR_SHORT_BUFFER;
  }
  if (!succeeded(env, "TEEC_InvokeCommand", result)) {
    return NULL;
  }
  jbyteArray response = (*env)->NewByteArray(env, (jsize)written);
  if (response != NULL) {
    (*env)->SetByteArrayRegion(env, response, 0, (jsize)written, session->response.buffer);
  }
  return response;
}

/* JNI takes functions as void *, which POSIX allows and ISO C does not. */
/* clang-format off */
#define METHOD(name, signature, function) \
  { name, signature, __extension__(void *)(function) }
/* clang-format on */

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
  (void)reserved;
  const JNINativeMethod methods[] = {
      METHOD("openContext", "([B[B)J", open_context),
      METHOD("closeContext", "(J)V", close_context),
      METHOD("openSession", "(JJJ[BI)J", open_session),
      METHOD("invoke", "(JI[[B)[B", invoke),
      METHOD("closeSession", "(J)V", close_session),
  };
  JNIEnv *env = NULL;
  if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) != JNI_OK) {
    return JNI_ERR;
  }
  jclass type = (*env)->FindClass(env, PACKAGE "NativeTee");
  if (type == NULL ||
      (*env)->RegisterNatives(env, type, methods, sizeof(methods) / sizeof(*methods)) != JNI_OK) {
    return JNI_ERR;
  }
  return JNI_VERSION_10;
}
