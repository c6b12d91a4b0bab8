// Adds a into b, with a ripple of carries (Cuccaro et al., arXiv:quant-ph/0410184).
OPENQASM 3.0;
include "stdgates.inc";
gate majority carry, sum, addend { cx addend, sum; cx addend, carry; ccx carry, sum, addend; }
gate unmajority carry, sum, addend { ccx carry, sum, addend; cx addend, carry; cx carry, sum; }
qubit carry_in;
qubit[4] a;
qubit[4] b;
qubit carry_out;

majority carry_in, b[0], a[0];
for int i in [1:3] { majority a[i - 1], b[i], a[i]; }
cx a[3], carry_out;
for int i in [3:-1:1] { unmajority a[i - 1], b[i], a[i]; }
unmajority carry_in, b[0], a[0];
