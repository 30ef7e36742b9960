/* An extension whose fail_allocation(N) makes the Nth allocation from now reach memory_limit. 0 calls that off. */
#include <php.h>

static zend_long remaining;

static zend_mm_heap *count_allocation(void)
{
    zend_mm_heap *heap = zend_mm_get_heap();
    if (--remaining == 0) {
        zend_mm_set_custom_handlers(heap, NULL, NULL, NULL);
        /* Through the real memory manager, so that the error is PHP's own, at once or delayed. */
        zend_mm_alloc(heap, PG(memory_limit));
    }
    return heap;
}

static void *allocate(size_t size) { return zend_mm_alloc(count_allocation(), size); }
static void *reallocate(void *block, size_t size) { return zend_mm_realloc(count_allocation(), block, size); }
static void release(void *block) { zend_mm_free(zend_mm_get_heap(), block); }

static PHP_FUNCTION(fail_allocation)
{
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "l", &remaining) == FAILURE) {
        RETURN_THROWS();
    }
    if (remaining > 0) {
        zend_mm_set_custom_handlers(zend_mm_get_heap(), allocate, release, reallocate);
    } else {
        zend_mm_set_custom_handlers(zend_mm_get_heap(), NULL, NULL, NULL);
    }
}

ZEND_BEGIN_ARG_INFO(arguments, 0)
    ZEND_ARG_INFO(0, number)
ZEND_END_ARG_INFO()

static const zend_function_entry functions[] = {PHP_FE(fail_allocation, arguments) PHP_FE_END};

static zend_module_entry failing_allocator_module_entry = {
    STANDARD_MODULE_HEADER, "failing_allocator", functions, NULL, NULL, NULL, NULL, NULL, "1", STANDARD_MODULE_PROPERTIES,
};

ZEND_GET_MODULE(failing_allocator)
