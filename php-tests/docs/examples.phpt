--TEST--
Every example in README.md and docs/ prints the output that stands under it
--EXTENSIONS--
pcntl
posix
--FILE--
<?php
// An example is a "php" block that starts with "<?php". The next block must be a "text" block with its output, in
// which the script is called example.php. Other "php" blocks are fragments, and are not run.
function output_of($code)
{
    $file = tempnam(sys_get_temp_dir(), 'async');
    file_put_contents($file, $code);
    $settings = ['-d', 'display_errors=1', '-d', 'log_errors=0', '-d', 'error_reporting=-1', '-d', 'fatal_error_backtraces=0'];
    $command = ['timeout', '--signal=KILL', '30', PHP_BINARY, ...$settings, $file];
    $process = proc_open($command, [1 => ['pipe', 'w'], 2 => ['redirect', 1]], $pipes);
    $output = str_replace($file, 'example.php', stream_get_contents($pipes[1]));
    $status = proc_close($process);
    unlink($file);
    return trim($output) . ($status === (str_contains($output, 'Fatal error: ') ? 255 : 0) ? '' : "\n(status $status)");
}

$root = dirname(__DIR__, 2);
$count = 0;
foreach (glob("$root/{README,docs/*}.md", GLOB_BRACE) as $page) {
    $text = file_get_contents($page);
    preg_match_all('/^```(\w*)\n(.*?)^```$/ms', $text, $blocks, PREG_SET_ORDER | PREG_OFFSET_CAPTURE);
    foreach ($blocks as $index => [[, $offset], [$language], [$code]]) {
        if ($language !== 'php' || !str_starts_with($code, '<?php')) {
            continue;
        }
        $count++;
        $place = basename($page) . ':' . (substr_count($text, "\n", 0, $offset) + 1);
        if (($blocks[$index + 1][1][0] ?? null) !== 'text') {
            echo "$place has no output block\n";
        } elseif (($output = output_of($code)) !== trim($blocks[$index + 1][2][0])) {
            echo "$place prints:\n$output\n";
        }
    }
}
echo "$count examples\n";
?>
--EXPECTF--
%r[1-9]\d+%r examples
