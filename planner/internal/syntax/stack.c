#include <pthread.h>

#include "_cgo_export.h"

static void *start(void *job) {
	pgvennRunParseJob((uintptr_t)job);
	return NULL;
}

// Runs a job on a new thread with the given stack, and waits for it. Returns 0 or an errno.
int pgvenn_run_on_stack(uintptr_t job, size_t stack_bytes) {
	pthread_attr_t attributes;
	pthread_t thread;
	int failure = pthread_attr_init(&attributes);
	if (failure) {
		return failure;
	}
	failure = pthread_attr_setstacksize(&attributes, stack_bytes);
	if (!failure) {
		failure = pthread_create(&thread, &attributes, start, (void *)job);
	}
	pthread_attr_destroy(&attributes);
	return failure ? failure : pthread_join(thread, NULL);
}
