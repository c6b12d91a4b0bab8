qlathe_layer(support PRIVATE TBB::tbb)
