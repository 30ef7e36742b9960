--TEST--
The stubs declare exactly what the extension does
--FILE--
<?php
require_once __DIR__ . '/declarations.inc';

$extension = new ReflectionExtension('true_async');
$public = array_filter($extension->getClassNames(), fn($name) => !str_starts_with($name, 'Async\\Internal\\'));
$real = declarations(array_keys($extension->getFunctions()), $public);

// The same names can be declared only in a PHP without the extension.
$code = 'require $argv[1]; echo json_encode(declarations_in(array_slice($argv, 2)));';
$command = [PHP_BINARY, '-n', '-r', $code, __DIR__ . '/declarations.inc', ...glob(__DIR__ . '/../../stubs/*.php')];
$output = shell_exec(implode(' ', array_map(escapeshellarg(...), $command)));
$stubs = json_decode($output) ?? exit($output);

foreach (['only in the extension' => array_diff($real, $stubs), 'only in the stubs' => array_diff($stubs, $real)] as $side => $lines) {
    echo $side, ': ', $lines ? "\n" . implode("\n", $lines) : 'nothing', "\n";
}
var_dump(count($real) > 200, $extension->getConstants());
var_dump(isset(json_decode(file_get_contents(__DIR__ . '/../../stubs/composer.json'))->autoload));
?>
--EXPECT--
only in the extension: nothing
only in the stubs: nothing
bool(true)
array(0) {
}
bool(false)
