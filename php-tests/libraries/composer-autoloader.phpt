--TEST--
Coroutines that need one class at once all get it from Composer's autoloader
--SKIPIF--
<?php require __DIR__ . '/libraries.inc'; skip_without('Composer'); ?>
--FILE--
<?php
require __DIR__ . '/../drivers/suite.inc';
require __DIR__ . '/libraries.inc';
require __DIR__ . '/../support/child.inc';

$slowly = '<?php namespace App; $GLOBALS["loads"][] = basename(__FILE__); usleep(5000); shell_exec("true"); ';
$directory = scratch_folder([
    'composer.json' => '{"autoload": {"psr-4": {"App\\\\": "src/"}}}',
    'src/Named.php' => "$slowly interface Named {}",
    'src/Base.php' => "$slowly abstract class Base implements Named { const WORD = 'base'; }",
    'src/Child.php' => "$slowly class Child extends Base {}",
]);
$composer = "COMPOSER_HOME=$directory/home COMPOSER_ALLOW_SUPERUSER=1 " . PHP_BINARY . ' -d include_path=/usr/share/php /usr/bin/composer';
exec("$composer dump-autoload --no-interaction --working-dir=$directory 2>&1", $lines, $status);
same(0, $status);

$code = "require '$directory/vendor/autoload.php';" . <<<'PHP'
    $uses = [fn() => (new App\Child())::WORD, fn() => App\Base::WORD, fn() => is_subclass_of('App\Child', 'App\Named') ? 'base' : ''];
    $words = Async\await_all_or_fail(array_map(fn($n) => spawn($uses[$n % 3]), range(0, 15)));
    sort($loads);
    show('loaded', array_count_values($words), $loads);
    PHP;
foreach ([0, 1] as $isCached) {
    run_php($code, ['opcache.enable_cli' => $isCached, 'opcache.file_update_protection' => 0]);
}

?>
--EXPECT--
loaded: {"base":16} ["Base.php","Child.php","Named.php"]
status 0
loaded: {"base":16} ["Base.php","Child.php","Named.php"]
status 0
