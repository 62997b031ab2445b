"""What people typed into the tests' study."""

HOSTILE = '=A1 </script></section><img src=x> <a href="//a.invalid">{{ 7*7 }}</a> & \''
NOTES = "Only the speaker reads this."
