<?php

/** Prints each call after a short wait, as a round trip to a server would make. */
final class Database
{
    public function __call($method, $arguments)
    {
        Async\delay(1);
        echo rtrim("db: $method " . implode(', ', $arguments)), "\n";
    }
}

/** Runs a closure as its destructor. $link is for building cycles. */
final class OnDestruct
{
    public $link;

    public function __construct(private Closure $action)
    {
    }

    public function __destruct()
    {
        ($this->action)();
    }
}
