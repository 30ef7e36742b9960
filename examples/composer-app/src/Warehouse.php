<?php

declare(strict_types=1);

namespace App;

/** Ordinary blocking code, which knows nothing of coroutines. */
final class Warehouse
{
    public function __construct(public readonly string $city, private readonly int $stock)
    {
    }

    public function countStock(): int
    {
        // Stands in for a call to a remote service.
        usleep(200_000);
        return $this->stock;
    }
}
