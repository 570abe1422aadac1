# What mpireq-run says. All of it goes to standard error.
package Message;
use v5.26;
use warnings;
use Exporter 'import';
our @EXPORT_OK = qw(note refuse);

# One write, so that the lines of many ranks do not mix. Control characters come from the user's
# text, and must not reach a terminal.
sub note {
    my @lines = @_;
    my $text  = join "\n", map {s/([\x00-\x1f\x7f])/sprintf '\\x%02x', ord $1/ger} @lines;
    print {*STDERR} "mpireq-run: $text\n";
    return;
}

sub refuse {
    my ($reason, $status) = @_;
    note($reason);
    exit($status // 2);
}

1;
