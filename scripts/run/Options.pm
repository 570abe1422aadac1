# Reads the command line and the MPIREQ_* variables, as the table of options describes them.
package Options;
use v5.26;
use warnings;
use Cwd ();
use Message qw(refuse);

# Each of these gives the value that a text stands for, or nothing.
sub read_switch {
    my ($text) = @_;
    return $text =~ /\A(?:1|true|yes|on)\z/i ? 1 : $text =~ /\A(?:0|false|no|off)\z/i ? 0 : ();
}

sub read_whole {
    my ($text) = @_;
    return $text =~ /\A[0-9]+\z/ ? $text + 0 : ();
}

sub read_decimal {
    my ($text) = @_;
    return $text =~ /\A(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:e[-+]?[0-9]+)?\z/i ? $text : ();
}

sub read_size {
    my ($text) = @_;
    return $text =~ /\A[0-9]{1,19}\z|\A[0-9]{1,9}[kmg]\z/i ? $text : ();
}

sub read_text {
    my ($text) = @_;
    return length $text ? $text : ();
}

# Absolute, because a launcher or the program may change folder.
sub read_path {
    my ($text) = @_;
    return       if $text eq '';
    return $text if $text =~ m{\A/};
    my $here = Cwd::getcwd() // refuse("cannot find '$text': the current folder is gone");
    return ($here =~ s{/\z}{}r) . '/' . ($text =~ s{\A[.]/+}{}r);
}

sub value_of {
    my ($option, $source, $text) = @_;
    my ($value) = $option->{read}->($text);
    my ($low, $high) = @{ $option->{range} };
    return $value if defined $value && (!defined $low || ($low <= $value && $value <= $high));
    my $range = defined $low ? " from $low to $high" : '';
    return refuse("bad value '$text' for $source: expected $option->{expected}$range");
}

# Returns the options by name, and the command, which starts at the first word that is no option.
sub parse {
    my ($table, @words) = @_;
    my (%spelled, %given);
    for my $option (@$table) { $spelled{$_} = $option for @{ $option->{flags} } }
    while (@words && $words[0] =~ /\A-./s) {
        my $word = shift @words;
        last if $word eq '--';
        my ($flag, $text) = $word =~ /\A(?|(--[^=]*)(?:=(.*))?|(-.)(.+)?)\z/s;
        my $option = $spelled{$flag}
            // refuse("unknown option '$word'; mpireq-run --help lists the options");
        $text //= $option->{placeholder} ? shift @words : 1;
        refuse("$flag needs $option->{expected}") if !defined $text;
        $given{ $option->{name} } = value_of($option, $flag, $text);
    }
    return (\%given, @words);
}

sub from_environment {
    my ($table) = @_;
    my %owner = map { $_->{variable} => $_ } grep { $_->{variable} } @$table;
    my %found;
    my $known = join ', ', sort keys %owner;
    for my $variable (sort grep { /\AMPIREQ_(?!RUN\z)/ && length $ENV{$_} } keys %ENV) {
        my $option = $owner{$variable} // refuse("unknown variable $variable; known are $known");
        $found{ $option->{name} } = value_of($option, $variable, $ENV{$variable});
    }
    return %found;
}

sub export {
    my ($table, $settings) = @_;
    for my $option (grep { $_->{variable} && exists $settings->{ $_->{name} } } @$table) {
        $ENV{ $option->{variable} } = $settings->{ $option->{name} };
    }
    return;
}

1;
