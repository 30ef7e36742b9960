#include "shim.h"

#include <netdb.h>
#include <resolv.h>

/* Rust cannot call setjmp. Returns false if `body` bailed out. */
bool true_async_try(void (*body)(void *), void *argument)
{
	volatile bool returned = false;
	zend_try {
		body(argument);
		returned = true;
	} zend_end_try();
	return returned;
}

void *true_async_allocate(size_t size)
{
	return emalloc(size);
}

void *true_async_reallocate(void *block, size_t size, bool persistent)
{
	return perealloc(block, size, persistent);
}

void true_async_free(void *block)
{
	efree(block);
}

php_stream *true_async_unconnected_socket(const char *transport)
{
	struct timeval timeout = {0};
	size_t length = strlen(transport);
	php_stream_transport_factory factory = zend_hash_str_find_ptr(php_stream_xport_get_hash(), transport, length);
	return factory ? factory(transport, length, "", 0, NULL, 0, 0, &timeout, NULL STREAMS_CC) : NULL;
}

php_stream *true_async_bare_socket(void)
{
	return php_stream_sock_open_from_socket(-1, NULL);
}

void true_async_sigaction(int signal, const void *action, void *earlier)
{
	zend_sigaction(signal, action, earlier);
}

int true_async_dns_search(const char *name, int dns_class, int type, unsigned char *answer, int size, int *error)
{
	struct __res_state state = {0};
	/* Closing a state that was never opened would close descriptor 0. */
	if (res_ninit(&state)) {
		*error = TRY_AGAIN;
		return -1;
	}
	int length = res_nsearch(&state, name, dns_class, type, answer, size);
	*error = state.res_h_errno;
	res_nclose(&state);
	return length;
}

void true_async_set_dns_error(void *state, int error)
{
	h_errno = error;
	if (state) {
		((res_state) state)->res_h_errno = error;
	}
}
