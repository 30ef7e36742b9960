#define _GNU_SOURCE
#include "php.h"
#include "SAPI.h"
#include "php_network.h"
#include "zend_builtin_functions.h"
#include "zend_closures.h"
#include "zend_enum.h"
#include "zend_exceptions.h"
#include "zend_extensions.h"
#include "zend_fibers.h"
#include "zend_generators.h"
#include "zend_inheritance.h"
#include "zend_interfaces.h"
#include "zend_observer.h"
#include "zend_weakrefs.h"
#include "ext/standard/basic_functions.h"
#include "ext/standard/file.h"

bool true_async_try(void (*body)(void *), void *argument);

/* These wrap functions that take other arguments in a debug build of PHP. */
void *true_async_allocate(size_t size);
void true_async_free(void *block);
php_stream *true_async_unconnected_socket(const char *transport);
php_stream *true_async_bare_socket(void);

/* A macro that depends on how PHP was built. */
void true_async_sigaction(int signal, const void *action, void *earlier);
