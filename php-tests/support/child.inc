<?php

require_once __DIR__ . '/time.inc';

/**
 * Runs code in another PHP, which gets the extension from PHP_INI_SCAN_DIR. Returns its output and exit status.
 *
 * The code starts on line 1 of "child.php", with the API's names imported and the other helpers loaded.
 */
function capture_php($code, $ini = [], $ulimit = null)
{
    $prelude = '<?php use Async\{AsyncCancellation, Scope}; '
        . 'use function Async\{await, current_coroutine, delay, graceful_shutdown, protect, spawn, suspend, timeout}; ';
    foreach (['report', 'sockets', 'stand_ins'] as $helper) {
        $prelude .= 'require ' . var_export(__DIR__ . "/$helper.inc", true) . '; ';
    }
    $file = tempnam(sys_get_temp_dir(), 'async');
    file_put_contents($file, $prelude . $code);

    $command = ['timeout', '--signal=KILL', (string) slowed(10), PHP_BINARY];
    $ini += ['display_errors' => 1, 'log_errors' => 0, 'error_reporting' => E_ALL, 'fatal_error_backtraces' => 0];
    foreach ($ini as $name => $value) {
        array_push($command, '-d', "$name=$value");
    }
    if ($ulimit !== null) {
        $command = ['sh', '-c', "ulimit $ulimit && exec \"\$@\"", 'sh', ...$command];
    }
    $process = proc_open([...$command, $file], [1 => ['pipe', 'w'], 2 => ['redirect', 1]], $pipes);
    $output = stream_get_contents($pipes[1]);
    $status = proc_close($process);
    unlink($file);
    return [str_replace($file, 'child.php', $output), $status];
}

/** Prints the child's output, without traces, places and blank lines, and then its exit status. */
function run_php($code, $ini = [], $ulimit = null)
{
    [$output, $status] = capture_php($code, $ini, $ulimit);
    $noise = ['/^(Stack trace:|#\d+ .*|  thrown in .*|)\n/m', '/ in (\S+|\[no active file\])(:| on line )\d+$/m'];
    echo preg_replace($noise, '', $output), "status $status\n";
}
