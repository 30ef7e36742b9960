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
#include "ext/pdo/php_pdo_driver.h"
#if __has_include("ext/mysqlnd/mysqlnd.h")
#include "ext/mysqlnd/mysqlnd.h"
#endif

bool true_async_try(void (*body)(void *), void *argument);

/* These wrap functions that take other arguments in a debug build of PHP. */
void *true_async_allocate(size_t size);
void *true_async_reallocate(void *block, size_t size, bool persistent);
void true_async_free(void *block);
php_stream *true_async_unconnected_socket(const char *transport);
php_stream *true_async_bare_socket(void);

/* A macro that depends on how PHP was built. */
void true_async_sigaction(int signal, const void *action, void *earlier);

/* The resolver's names and state are macros that depend on the libc. */
int true_async_dns_search(const char *name, int dns_class, int type, unsigned char *answer, int size, int *error);
void true_async_set_dns_error(void *state, int error);
