<?php
// Decides from a program's output and end whether it kept the invariants.

namespace Stress;

/** Returns the invariant that was broken, or null. */
function judge($source, $output, $status)
{
    if (pcntl_wifsignaled($status)) {
        return pcntl_wtermsig($status) === SIGALRM ? 'hang' : 'crash with signal ' . pcntl_wtermsig($status);
    }
    if (preg_match('/Internal error|panicked/', $output)) {
        return 'panic';
    }
    preg_match_all('/^@(\w+) (\w+)$/m', $output, $notes, PREG_SET_ORDER);
    $ids = array_fill_keys(['entered', 'left', 'sent', 'got', 'thrown', 'seen', 'cut', 'ended', 'leaked'], []);
    foreach ($notes as [, $event, $id]) {
        $ids[$event][] = $id;
    }
    preg_match_all('/boom#(\d+)#/', $output, $reported);
    $repeats = fn($event) => count(array_unique($ids[$event])) < count($ids[$event]);
    // After an uncaught error PHP runs no destructors, so no finally block of a suspended generator or Fiber.
    $skipsDestructors = str_contains($output, 'Uncaught') && preg_match('/yield|Fiber::suspend/', $source);

    return match (true) {
        count($ids['ended']) !== 1 => 'the shutdown function did not run once',
        $repeats('left') => 'a finally block ran twice',
        $repeats('got') => 'a value arrived twice',
        (bool) $ids['cut'] => null,
        (bool) preg_match('/Fatal error: +(?! |Uncaught)|Parse error/', $output) => 'a fatal error',
        // A shutdown keeps its cause, and the errors that await the final report.
        $ids['leaked'] && !preg_match('/@reported|Uncaught|graceful_shutdown\(/', $output . $source) => "leaked {$ids['leaked'][0]}",
        stripos($output, 'deadlock') !== false && !str_contains($source, '/* join */') => 'a waiter was not woken',
        array_diff($ids['entered'], $ids['left']) && !$skipsDestructors => 'a finally block did not run',
        (bool) array_diff($ids['sent'], $ids['got']) => 'a value was lost',
        (bool) array_diff($ids['got'], $ids['sent']) => 'a refused value arrived',
        (bool) array_diff($ids['thrown'], $ids['seen'], $reported[1]) => 'an error was lost',
        default => null,
    };
}
