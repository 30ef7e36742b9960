<?php

/** Starts a script with the extension and without it. Returns a function that prints how their outputs differ. */
function start_comparison($label, $script, $environment = [])
{
    $start = function ($environment) use ($script) {
        $command = ['timeout', '--signal=KILL', slowed(20), PHP_BINARY, '-d', 'display_errors=1', '-d', 'log_errors=0',
            '-d', 'error_reporting=-1', $script];
        $process = proc_open($command, [1 => $output = tmpfile(), 2 => ['redirect', 1]], $pipes, null, $environment + getenv());
        return function () use ($process, $output) {
            $status = proc_close($process);
            rewind($output);
            // Time spent and process ids vary from run to run.
            return preg_replace(['/after \d+ m/', '/PID=\d+/'], '…', stream_get_contents($output)) . "status $status";
        };
    };
    [$ours, $stock] = [$start($environment), $start($environment + ['PHP_INI_SCAN_DIR' => getenv('TEST_STOCK_INI_DIR')])];
    return function () use ($label, $ours, $stock) {
        [$ours, $stock] = [$ours(), $stock()];
        if (!str_ends_with($stock, "end\nstatus 0")) {
            echo "$label does not reach its end without the extension:\n$stock\n";
        } elseif ($ours !== $stock) {
            $common = strrpos("\n" . substr($ours, 0, strspn($ours ^ $stock, "\0")), "\n");
            echo "$label, with the extension:\n", substr($ours, $common), "\nwithout it:\n", substr($stock, $common), "\n";
        }
    };
}
