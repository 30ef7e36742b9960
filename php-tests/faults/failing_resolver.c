/*
 * PHP makes a resolver state of its own just before the worker thread makes ours. Preloaded, this makes libc fail only
 * the second: in between it changes the file that SPOILED_RESOLV_CONF names, and leaves no descriptor to read it with.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <resolv.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static struct rlimit usual;

/* <resolv.h> puts two underscores before both names. */
int res_ninit(res_state state)
{
	int (*original)(res_state) = dlsym(RTLD_NEXT, "__res_ninit");
	int result = original(state);
	const char *path = getenv("SPOILED_RESOLV_CONF");
	if (path && gettid() == getpid()) {
		/* The worker may still be closing the descriptor of the look-up before. */
		usleep(100000);
		FILE *file = fopen(path, "a");
		if (result || !file || getrlimit(RLIMIT_NOFILE, &usual)) {
			abort();
		}
		/* The one descriptor that stays free goes to the wait for the worker. */
		struct rlimit tight = {fileno(file) + 1, usual.rlim_max};
		if (fputs("\n", file) < 0 || fclose(file) || setrlimit(RLIMIT_NOFILE, &tight)) {
			abort();
		}
	}
	return result;
}

void res_nclose(res_state state)
{
	void (*original)(res_state) = dlsym(RTLD_NEXT, "__res_nclose");
	original(state);
	if (usual.rlim_max && gettid() == getpid()) {
		setrlimit(RLIMIT_NOFILE, &usual);
	}
}
