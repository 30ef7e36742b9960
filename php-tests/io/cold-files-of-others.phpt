--TEST--
A cold read does not switch where a stream or a library's state is shared unseen
--EXTENSIONS--
phar
fileinfo
--FILE--
<?php
use function Async\{await_all_or_fail, spawn};

require __DIR__ . '/calls.inc';

$archive = new PharData($path = new_path() . '.tar');
[$archive['a'], $archive['b']] = [str_repeat('a', 300_000), str_repeat('b', 300_000)];
unset($archive);
$open = fopen("phar://$path/a", 'r');
file_get_contents("phar://$path/b");
evict($path);
$read = fn($name) => count_chars(file_get_contents("phar://$path/$name"), 1);
show('phar', ...await_all_or_fail([spawn($read, 'a'), spawn($read, 'b')]));
unlink($path);

file_put_contents($text = new_path(), "plain words\n");
file_put_contents($document = new_path(), "%PDF-1.4\n");
evict($text, $document);
$types = new finfo(FILEINFO_MIME_TYPE);
show('finfo', ...await_all_or_fail([spawn($types->file(...), $text), spawn($types->file(...), $document)]));
?>
--EXPECT--
phar: {"97":300000} {"98":300000}
finfo: "text/plain" "application/pdf"
