<?php

// phpcs:disable PSR1.Files.SideEffects -- the sniff takes a readonly class for a statement

namespace Async;

/** A change that a `FileSystemWatcher` saw. */
final readonly class FileSystemEvent
{
    /** The path given to the watcher. */
    public string $path;
    /** Relative to the watched folder. Null after debouncing or an overflow, when any file may have changed. */
    public ?string $filename;
    /** It appeared, went or moved. */
    public bool $renamed;
    /** Its content or attributes changed. */
    public bool $changed;
}

/**
 * Watches a file or a folder, until it is closed or dropped, or the scope that made it is cancelled. Only iteration
 * waits. As an awaitable, it settles when it closes.
 *
 * @implements Awaitable<null>
 * @implements \IteratorAggregate<int, FileSystemEvent>
 */
final class FileSystemWatcher implements Awaitable, \IteratorAggregate
{
    /**
     * @param bool $recursive also watch the folders below, later ones too; symbolic links are not followed
     * @param bool $coalesce merge undelivered changes of one file into one event
     * @param int $debounceMs give one event for a whole burst, after this many quiet milliseconds; 0 is off
     * @param int $maxHoldMs the longest that debouncing holds an event back; 0 is no limit
     * @param array<string> $extensions report only these, with or without the dot, in any case; empty means all
     * @throws InputOutputException if the path cannot be watched
     */
    public function __construct(
        string $path,
        bool $recursive = false,
        bool $coalesce = true,
        int $debounceMs = 0,
        int $maxHoldMs = 0,
        array $extensions = [],
    ) {
    }

    /** Stops watching. Earlier changes are still delivered, and then the loop ends. */
    public function close(): void
    {
    }

    public function isClosed(): bool
    {
    }

    /**
     * Each step waits for a change. A cancellation loses no event.
     *
     * @return \Iterator<int, FileSystemEvent>
     */
    public function getIterator(): \Iterator
    {
    }
}
