<?php
// Runs each program in a fork of this process, which must not have used the API, and shrinks those that fail.

namespace Stress;

require_once __DIR__ . '/generator.inc';
require_once __DIR__ . '/judge.inc';
require_once __DIR__ . '/world.inc';

const HANG_SECONDS = 5;
const SHRINK_SECONDS = 10;

/** Returns the broken invariant or null, and the output. */
function run_source($source)
{
    // A new name each time, because OPcache would not notice a change within a second.
    $file = tempnam(sys_get_temp_dir(), 'stress');
    file_put_contents($file, $source);
    $child = pcntl_fork();
    if ($child === 0) {
        // The files take over descriptors 1 and 2.
        fclose(STDOUT);
        $GLOBALS['stdout'] = fopen("$file.out", 'a');
        fclose(STDERR);
        Ledger::$stream = fopen("$file.out", 'a');
        ini_set('error_log', "$file.out");
        pcntl_alarm(HANG_SECONDS);
        require $file;
        exit;
    }
    if ($child < 0 || pcntl_waitpid($child, $status) !== $child) {
        throw new \RuntimeException('Cannot run a program: ' . pcntl_strerror(pcntl_get_last_error()));
    }
    $output = file_get_contents("$file.out");
    unlink($file);
    unlink("$file.out");
    return [judge($source, $output, $status), $output];
}

function shrink($tree, $seed, $fault)
{
    $deadline = time() + SHRINK_SECONDS;
    do {
        $before = $tree;
        foreach (smaller_trees($tree) as $smaller) {
            if (time() > $deadline) {
                return $tree;
            }
            if (run_source(render($smaller, $seed))[0] === $fault) {
                $tree = $smaller;
                break;
            }
        }
    } while ($tree !== $before);
    return $tree;
}

/** Prints each failure with its seed and its shrunk program, and returns how many there were. */
function run_seeds($first, $count, $shrinks = true)
{
    $failures = 0;
    for ($seed = $first; $seed < $first + $count; $seed++) {
        $tree = generate($seed);
        [$fault] = run_source(render($tree, $seed));
        if ($fault !== null) {
            $failures++;
            echo "Seed $seed: $fault\n";
            echo $shrinks ? render(shrink($tree, $seed, $fault), $seed) : '';
        }
    }
    return $failures;
}
