<?php

namespace Async;

/**
 * Values by string or object key. Object keys go by identity, and are kept alive. No method waits.
 */
final class Context
{
    /** An empty context without a parent. */
    public function __construct()
    {
    }

    /** The value from here or the nearest ancestor, or null. */
    public function find(string|object $key): mixed
    {
    }

    /**
     * The value from here or the nearest ancestor.
     *
     * @throws ContextException if there is none
     */
    public function get(string|object $key): mixed
    {
    }

    /** Whether it or an ancestor has the key. */
    public function has(string|object $key): bool
    {
    }

    /** Like `find()`, without the ancestors. */
    public function findLocal(string|object $key): mixed
    {
    }

    /**
     * Like `get()`, without the ancestors.
     *
     * @throws ContextException if there is none
     */
    public function getLocal(string|object $key): mixed
    {
    }

    /** Like `has()`, without the ancestors. */
    public function hasLocal(string|object $key): bool
    {
    }

    /**
     * @return $this
     * @throws AsyncException if this context has the key and `$replace` is false
     */
    public function set(string|object $key, mixed $value, bool $replace = false): Context
    {
    }

    /**
     * Removes the key from this context only.
     *
     * @return $this
     */
    public function unset(string|object $key): Context
    {
    }
}

/** The context of the current scope. Does not wait. */
function current_context(): Context
{
}

/** The private context of the current coroutine. Does not wait. */
function coroutine_context(): Context
{
}

/** The context of the global scope. Does not wait. */
function root_context(): Context
{
}

/** Always null: PHP serves one request at a time, so `root_context()` is the request's. Does not wait. */
function request_context(): ?Context
{
}
